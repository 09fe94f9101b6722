"""Agent/Memory/Forgotten.md: checksums of the owner's sentences that `forget` may not delete.

Such a sentence stays in its file, wherever that is moved, and is neither indexed nor shown.
"""

import re
from collections.abc import Collection

from vaultagent.core.cache import digest

# A quotation mark and \n end a piece too, so that a canvas and a property stay well formed.
_BETWEEN = re.compile(r'((?<=[.!?;])[ \t]+|\n|\\n|(?<!\\)")')
_MARK = re.compile(r"\b[0-9a-f]{16}\b")


def sentences_of(text: str) -> list[str]:
    return _BETWEEN.split(text)[::2]


def mark_of(sentence: str) -> str:
    return digest(*sentence.casefold().split())


def name_of(path: str) -> str:
    """A file's name counts as one sentence."""
    return path.rpartition("/")[2].rpartition(".")[0]


def marks_in(listed: str) -> frozenset[str]:
    return frozenset(_MARK.findall(listed))


def without(text: str, marks: Collection[str]) -> str:
    """No line moves."""
    parts = _BETWEEN.split(text)
    parts[::2] = ["" if one and mark_of(one) in marks else one for one in parts[::2]]
    return "".join(parts)
