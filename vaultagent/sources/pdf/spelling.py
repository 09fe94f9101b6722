"""Join printed lines, and mend the words that were divided at their ends."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

from vaultagent.sources.pdf.lines import PdfLine, PdfPage

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_FIRST_PARTS = frozenset(("well", "self", "non", "half", "state", "high", "low", "long", "cross"))


class Vocabulary:
    """The words that a document prints whole, which tell a compound from a divided word."""

    def __init__(self, sheets: Sequence[PdfPage]) -> None:
        self._words: set[str] = set()
        for sheet in sheets:
            is_divided = False
            for piece in sheet.pieces:
                words = _WORD.findall(piece.text.lower())
                whole = words[1:] if is_divided else words
                is_divided = piece.text.endswith("-")
                self._words.update(whole[:-1] if is_divided else whole)

    def joined(self, lines: Iterable[PdfLine]) -> str:
        texts = [line.text for line in lines]
        parts = [self._ending(upper, lower) for upper, lower in pairwise(texts)]
        return "".join([*parts, *texts[-1:]])

    def _ending(self, upper: str, lower: str) -> str:
        """The upper line, ready for the lower one to follow it."""
        last_word = upper.rpartition(" ")[2]
        if "://" in last_word and (
            upper[-1] in "/-_=" or (upper[-1] == "." and lower[0].islower())
        ):
            return upper
        if unicodedata.east_asian_width(upper[-1]) in "WF":
            return upper
        if upper[-1] not in "-‐–—" or len(last_word) == 1:
            return f"{upper} "
        starts, end = _WORD.findall(last_word[-60:]), _WORD.match(lower)
        if upper[-1] in "–—" or not (starts and end and last_word[-2].isalpha()):
            return upper
        if end[0][0].isupper() != starts[-1][-1].isupper():
            return upper
        return upper if self._is_compound(starts[-1].lower(), end[0].lower()) else upper[:-1]

    def _is_compound(self, start: str, end: str) -> bool:
        if f"{start}-{end}" in self._words:
            return True
        if start + end in self._words:
            return False
        if "-" in start + end or (start in _FIRST_PARTS and len(end) > 4):
            return True
        return all(len(part) > 3 and part in self._words for part in (start, end))


def letters_of(text: str) -> str:
    """For comparing two printings of one text."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
