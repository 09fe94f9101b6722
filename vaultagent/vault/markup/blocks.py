"""A generated part of a note, between two comments. Its seal tells if the owner has typed in it."""

import re

from vaultagent.core.cache import digest


def put(note: str, name: str, text: str) -> str:
    """The note with `text` in the block, which is added at the end if it is not there."""
    seal = f"{digest(text)} " if text else ""
    block = f"%% vaultagent:{name} {seal}%%\n{text}%% /vaultagent:{name} %%"
    old = find(note, name)
    if old is None:
        return f"{note.rstrip()}\n\n{block}\n" if text else note
    if old["seal"] == seal.strip():
        return note
    # If the owner typed inside the block, that text stays, above the new block.
    untouched = digest(old["text"]) == old["seal"] or not old["text"].strip()
    return note[: old.start()] + ("" if untouched else old["text"]) + block + note[old.end() :]


def find(note: str, name: str) -> re.Match[str] | None:
    opening = rf"%% vaultagent:{name} ?(?P<seal>\w*) %%\n"
    block = re.compile(rf"(?s){opening}(?P<text>.*?)%% /vaultagent:{name} %%")
    first = re.search(opening, note)  # if this one is never closed, no later one is
    return first and block.match(note, first.start())
