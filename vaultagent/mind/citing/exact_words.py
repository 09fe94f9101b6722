"""Whether quoted words are in a text, whatever their markup, case, spacing and typography."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice, pairwise, takewhile

from vaultagent.search.passages import without_markup
from vaultagent.text.words import without_accents

# In a text that has no capitals, accents or apostrophes.
NEGATION = re.compile(
    r"\b(?:no|not|never|nor|neither|none|nothing|nobody|cannot|without|hardly|rarely|seldom"
    r"|(?:ca|wo|do|does|did|is|are|was|were|has|have|had|could|would|should|must)n'?t"
    r"|nunca|jamas|ni|sin|tampoco|nada|nadie|ningun[oa]?|apenas)\b(?! (?:only|just|solo|obstante"
    r"|embargo)\b)"
)

_UNSPACED = "\u3040-\u9fff\u0e00-\u0e7f"  # scripts in which each letter counts as a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+|[$€£−](?=\d)")
_APOSTROPHE = re.compile(r"(?<=\w)['’ʼ](?=t\b)")  # so that "can" is no part of "can't"
_IN_A_NUMBER = re.compile(r"(?<=\d)[.,](?=\d)")
_MINUS = re.compile(r"(?<![^ (])(?<!\d )[-–](?=\d)")
_LEFT_OUT = re.compile(r"[\[(]?(?:…|\. ?\. ?\.)[\])]?|(?<!\w)\w*+\[([^\[\]]{0,80})\]\w*+")
_LAST_LINK = re.compile(r"\(?\[\[[^\[\]\n]{1,600}\]\][).,]{0,2}\Z")
_ENDS_A_SENTENCE = re.compile(r"[.!?。\n]")
_ENDS_A_CLAUSE = re.compile(r"[.!?。\n,;:)—]")
_LONGEST_GAP = 1_500  # letters that an ellipsis may stand for
_LONGEST_SUBJECT = 15  # letters; such a piece says nothing until more is joined to it
_NEGATED_WORDS = 3  # after a negation
_FREE_WORDS = 3  # that a writer may put in brackets, though the source lacks them
_MOST_TRIES = 200  # places in a text at which a quotation's opening is tried


def words_in(markup: str) -> list[str]:
    return _WORD.findall(_plain(markup))


class Wording:
    """Some texts that follow one another, as one run of letters."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        letters = ["".join(words_in(text)) for text in texts]
        self._letters = "".join(letters)
        self._starts = [0, *accumulate(map(len, letters))]

    def find(self, quotation: str) -> range | None:
        """Which of the texts hold the quotation. It may have ellipses and [changed] words."""
        span = next(self._spans(quotation), None)
        return range(self._text_at(span[0]), self._text_at(span[1] - 1) + 1) if span else None

    def denies(self, quotation: str) -> bool:
        """Whether the quotation is only there right after a word such as "not"."""
        before = [self._word_up_to(start) for start, _ in self._spans(quotation)]
        return bool(before) and all(NEGATION.fullmatch(word.rstrip(" ")) for word in before)

    def _spans(self, quotation: str) -> Iterator[tuple[int, int]]:
        for pieces, put_in in _readings(quotation):
            if not all(word in self._letters for word in put_in):
                continue
            for start in self._places(pieces[0], 0, len(self._letters)):
                if (end := self._end(pieces, start + len(pieces[0]))) is not None:
                    yield start, end

    def _end(self, pieces: Sequence[str], at: int) -> int | None:
        """Where the last piece ends, if the first ends `at` this place."""
        for last, piece in pairwise(pieces):
            start = next(self._places(piece, at, at + _LONGEST_GAP + len(piece)), None)
            if start is None:
                return None
            joint, *left_out = filter(None, map(self._word_up_to, range(at, start + 1)))
            if _drops_a_negation(left_out) or _splices(last, joint, left_out):
                return None
            at = start + len(piece)
        return at

    def _places(self, piece: str, start: int, end: int) -> Iterator[int]:
        """Where these letters stand as whole words, so that "possible" is not in "impossible"."""

        def anywhere(at: int) -> Iterator[int]:
            while (at := self._letters.find(piece, at, end) + 1) > 0:
                yield at - 1

        tried = islice(anywhere(start), _MOST_TRIES)
        opening = (at for at in tried if not at or self._word_up_to(at))
        return (at for at in opening if self._word_up_to(at + len(piece)))

    def _word_up_to(self, at: int) -> str:
        """The word that ends at this letter, with the signs after it. Empty if none does."""
        text = self._text_at(max(0, at - 1))
        return _words_by_end(self._texts[text]).get(at - self._starts[text], "")

    def _text_at(self, at: int) -> int:
        return bisect_right(self._starts, at) - 1


def _plain(markup: str) -> str:
    plain = without_accents(without_markup(markup)).casefold()
    return _MINUS.sub("−", _IN_A_NUMBER.sub("ǀ", _APOSTROPHE.sub("", plain)))


@lru_cache(maxsize=16)
def _words_by_end(text: str) -> dict[int, str]:
    plain = f"{_plain(text)}\n"
    words = list(_WORD.finditer(plain))
    spans = pairwise([*(word.start() for word in words), len(plain)])
    ends = accumulate(len(word[0]) for word in words)
    return {end: plain[start:stop] for end, (start, stop) in zip(ends, spans, strict=True)}


def _drops_a_negation(left_out: Sequence[str]) -> bool:
    last = reversed(left_out[-_NEGATED_WORDS:])
    clause = list(takewhile(lambda word: not _ENDS_A_CLAUSE.search(word), last))
    return bool(NEGATION.search("".join(reversed(clause))))


def _splices(piece: str, joint: str, left_out: Sequence[str]) -> bool:
    """Whether an ellipsis makes one sentence of the start of one and the end of another.

    `joint` is the last word of the `piece` before it. Within a paragraph, that is fair after a
    piece that says something by itself.
    """
    if any(map(_ENDS_A_SENTENCE.search, [joint, *left_out[-1:]])):
        return False
    between = "".join(left_out)
    is_subject = len(piece) <= _LONGEST_SUBJECT
    return "\n" in between or bool(is_subject and _ENDS_A_SENTENCE.search(between))


@lru_cache(maxsize=16)
def _readings(quotation: str) -> list[tuple[list[str], list[str]]]:
    """Each way to read a quotation: its pieces, and bracketed words that the source must have.

    It is first read whole, since its source may have brackets too, or end in a link.
    """
    unlinked = _LAST_LINK.sub("", quotation)
    readings = [([whole], list[str]()) for whole in dict.fromkeys([quotation, unlinked])]
    parts = _LEFT_OUT.split(without_markup(unlinked))
    put_in = [words_in(part) for part in parts[1::2] if part]
    if len(parts) > 1 and not any(NEGATION.search(" ".join(words)) for words in put_in):
        stated = [
            word
            for words in put_in
            for word in words
            if len(words) > _FREE_WORDS or not word.isalpha()
        ]
        readings.append((parts[::2], stated))
    return [
        (pieces, stated)
        for texts, stated in readings
        if (pieces := [letters for text in texts if (letters := "".join(words_in(text)))])
    ]
