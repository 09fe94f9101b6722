"""Sentences and the words that carry their meaning, in English and Spanish."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import resources

from vaultagent.core.wording import LANGUAGES, Language

_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_]+(?:['’-][^\W\d_]+)*")
_STOP = re.compile(r"""(?<![.!?…])[.!?…]++["'”’»)\]]*\s+(?=["'“‘«¿¡(\[]*(\w))|[。！？]+[」”]?""")
_ABBREVIATION = re.compile(
    r"(?:\b[^\W\d_]|\b(?:mr|mrs|ms|dr|dra|prof|sr|sra|srta|jr|st|mt|vs|inc|ltd|corp|gov|sen|rep|gen"
    r"|lt|col|fig|vol|pp|pág|núm|art|av|avda|ud|uds|ee|uu|aprox|approx|ej|jan|feb|aug|sept|oct|nov"
    r"|dec))$",
    re.IGNORECASE,
)
_STEM_LETTERS = 6
_LONGEST_SENTENCE = 70  # words; captions can run on without punctuation
_PIECE = 25


@cache
def stopwords(language: Language) -> frozenset[str]:
    """Words that say nothing about a text's subject."""
    return frozenset(_listed(language).split())


def function_words(language: Language) -> list[str]:
    """The first paragraph of the list: those that are not worth searching for either."""
    return _listed(language).partition("\n\n")[0].split()


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).lower().replace("’", "'"))


def language_of(text: str) -> Language:
    sample = words(text[:5000])
    return max(LANGUAGES, key=lambda language: sum(word in stopwords(language) for word in sample))


def terms(text: str, language: Language) -> list[str]:
    """Content words, cut to a stem so that their forms count as one."""
    common = stopwords(language)
    return [_stem(word) for word in words(text) if word not in common and len(word) > 1]


def sentences(paragraph: str) -> Iterator[str]:
    start = 0
    for stop in _STOP.finditer(paragraph):
        before = paragraph[max(start, stop.start() - 8) : stop.start()]
        shortened = stop.group().rstrip() == "." and _ABBREVIATION.search(before)
        if not shortened and not (stop[1] or "").islower():
            yield from _bounded(paragraph[start : stop.end()])
            start = stop.end()
    yield from _bounded(paragraph[start:])


def _listed(language: Language) -> str:
    file = resources.files("vaultagent.text") / "stopwords" / f"{language}.txt"
    return file.read_text(encoding="utf-8")


def _bounded(sentence: str) -> Iterator[str]:
    pieces = sentence.split()
    size = _PIECE if len(pieces) > _LONGEST_SENTENCE else _LONGEST_SENTENCE
    for at in range(0, len(pieces), size):
        yield " ".join(pieces[at : at + size])[:600]


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    word = re.sub(r"'s$|(?<=...)(ing|ed|es|[aeo]s|[saeo])$", "", word)
    if word.isascii():
        return word[:_STEM_LETTERS]
    letters = unicodedata.normalize("NFD", word)
    return "".join(c for c in letters if not unicodedata.combining(c))[:_STEM_LETTERS]
