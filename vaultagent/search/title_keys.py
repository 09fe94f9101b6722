"""The forms in which a note's name is likely to be written."""

import re
from collections.abc import Iterable

from vaultagent.text.words import folded_words

MOST_WORDS = 12

# What tells namesakes apart, or names a site: "Dune (film)", "Ana, Queen of…", "Bees - The Times".
_SUFFIX = re.compile(r" ?\(|, |: | [-–—|·] ")


def keys_of(names: Iterable[str]) -> dict[str, bool]:
    """Each form as folded words, and whether it is a whole name."""
    keys: dict[str, bool] = {}
    for name in names:
        for cut in _SUFFIX.finditer(name):
            key = _key(name[: cut.start()])
            if " " in key or "(" in cut[0]:  # "Louis, Duke of…" is not every Louis
                keys.setdefault(key, False)
        keys[_key(name)] = True
    return {key: whole for key, whole in keys.items() if key}


def _key(name: str) -> str:
    return " ".join(folded_words(name)[:MOST_WORDS])
