"""The words that carry a text's meaning, for summaries, chapters and themes."""

import re
from functools import lru_cache

from vaultagent.core.wording import Language
from vaultagent.text.words import spelled_words, stopwords, without_accents

_STEM_LETTERS = 6


def terms(text: str, language: Language) -> list[str]:
    """Content words, cut to a stem so that their forms count as one."""
    common = stopwords(language)
    return [_stem(word) for word in spelled_words(text) if word not in common and len(word) > 1]


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    word = re.sub(r"'s$|(?<=...)(ing|ed|es|[aeo]s|[saeo])$", "", word)
    return without_accents(word)[:_STEM_LETTERS]
