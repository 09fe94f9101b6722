"""Whether quoted words are in a text, whatever their markup, case, spacing and typography."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice

from vaultagent.search.passages import without_markup
from vaultagent.text.words import without_accents

_WORD = re.compile(r"[\u3040-\u9fff\u0e00-\u0e7f]|[^\W_\u3040-\u9fff\u0e00-\u0e7f]+")
_APOSTROPHE = re.compile(r"(?<=\w)['’ʼ](?=t\b)")  # so that "can" is no part of "can't"
_IN_A_NUMBER = re.compile(r"(?<=\d)[.,](?=\d)")
_LEFT_OUT = re.compile(r"[\[(]?(?:…|\. ?\. ?\.)[\])]?|(?<!\w)\w*+\[([^\[\]]{0,80})\]\w*+")
_NEGATIONS = frozenset(("not", "no", "never", "nunca", "ni", "sin", "without"))
_LONGEST_GAP = 1_500  # letters that an ellipsis may stand for
_MOST_TRIES = 200  # places in a text at which a quotation's opening is tried


def words_in(markup: str) -> list[str]:
    plain = without_accents(without_markup(markup)).casefold()
    return _WORD.findall(_IN_A_NUMBER.sub("ǀ", _APOSTROPHE.sub("", plain)))


class Wording:
    """Some texts that follow one another, as one run of letters."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        letters = ["".join(words_in(text)) for text in texts]
        self._letters = "".join(letters)
        self._starts = [0, *accumulate(map(len, letters))]

    def find(self, quotation: str) -> range | None:
        """Which of the texts hold the quotation. It may have ellipses and [changed] words."""
        for pieces in _readings(quotation):
            for start in self._places(pieces[0], 0, len(self._letters)):
                if (end := self._end(pieces[1:], start + len(pieces[0]))) is not None:
                    return range(self._text_at(start), self._text_at(end - 1) + 1)
        return None

    def _end(self, pieces: Sequence[str], at: int) -> int | None:
        for piece in pieces:
            start = next(self._places(piece, at, at + _LONGEST_GAP + len(piece)), None)
            if start is None or self._letters[at:start] in _NEGATIONS:
                return None
            at = start + len(piece)
        return at

    def _places(self, piece: str, start: int, end: int) -> Iterator[int]:
        """Where these letters stand as whole words, so that "possible" is not in "impossible"."""

        def anywhere(at: int) -> Iterator[int]:
            while (at := self._letters.find(piece, at, end) + 1) > 0:
                yield at - 1

        tried = islice(anywhere(start), _MOST_TRIES)
        return (at for at in tried if self._is_edge(at) and self._is_edge(at + len(piece)))

    def _is_edge(self, at: int) -> bool:
        text = self._text_at(at)
        return at == self._starts[text] or at - self._starts[text] in _edges(self._texts[text])

    def _text_at(self, at: int) -> int:
        return bisect_right(self._starts, at) - 1


@lru_cache(maxsize=16)
def _edges(text: str) -> frozenset[int]:
    return frozenset(accumulate(map(len, words_in(text))))


def _readings(quotation: str) -> list[list[str]]:
    """The quotation whole, since its source may have brackets too, and then in its pieces."""
    parts = _LEFT_OUT.split(without_markup(quotation))
    readings = [["".join(words_in(quotation))]]
    put_in = {word for part in parts[1::2] if part for word in words_in(part)}
    if len(parts) > 1 and not put_in & _NEGATIONS:
        readings.append(["".join(words_in(part)) for part in parts[::2]])
    return [pieces for reading in readings if (pieces := list(filter(None, reading)))]
