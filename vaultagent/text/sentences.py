"""The sentences of a paragraph, in English and Spanish."""

import re
from collections.abc import Iterator

_STOP = re.compile(
    r"""(?<![.!?…])[.!?…]++["'”’»)\]]*\s+(?=["'“‘«¿¡(\[]*(\w))|[。！？।؟۔።։။។]+[」”]?"""
)
_ABBREVIATION = re.compile(
    r"(?:\b[^\W\d_]|\b(?:mr|mrs|ms|dr|dra|prof|sr|sra|srta|jr|st|mt|vs|inc|ltd|corp|gov|sen|rep|gen"
    r"|lt|col|fig|vol|pp|pág|núm|art|av|avda|ud|uds|ee|uu|aprox|approx|ej|jan|feb|aug|sept|oct|nov"
    r"|dec))$",
    re.IGNORECASE,
)
_LONGEST_SENTENCE = 70  # words; captions can run on without punctuation
_PIECE = 25


def sentences(paragraph: str) -> Iterator[str]:
    start = 0
    for stop in _STOP.finditer(paragraph):
        before = paragraph[max(start, stop.start() - 8) : stop.start()]
        shortened = stop.group().rstrip() == "." and _ABBREVIATION.search(before)
        if not shortened and not (stop[1] or "").islower():
            yield from _bounded(paragraph[start : stop.end()])
            start = stop.end()
    yield from _bounded(paragraph[start:])


def _bounded(sentence: str) -> Iterator[str]:
    pieces = sentence.split()
    size = _PIECE if len(pieces) > _LONGEST_SENTENCE else _LONGEST_SENTENCE
    for at in range(0, len(pieces), size):
        yield " ".join(pieces[at : at + size])[:600]
