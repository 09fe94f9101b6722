"""A text's words, the common ones among them, and which language they are in."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib import resources

from vaultagent.core.wording import LANGUAGES, Language

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_FOLDED = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_SPELLED = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_]+(?:['’-][^\W\d_]+)*")
_ACCENTS = re.compile("[\u0300-\u036f]")
_POSSESSIVE = re.compile(r"['’](?:s|t|d|m|ll|re|ve)\b")


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


def folded_words(text: str) -> list[str]:
    """For matching: words and numbers, without case or accents."""
    return _FOLDED.findall(_POSSESSIVE.sub("", without_accents(text).casefold()))


def spelled_words(text: str) -> list[str]:
    """For showing: words in lower case, with their accents and hyphens, and no numbers."""
    return _SPELLED.findall(unicodedata.normalize("NFC", text).lower().replace("’", "'"))


def language_in(folded: Sequence[str]) -> Language | None:
    """The language of some folded words, or None if they do not tell."""
    english, spanish = (sum(word in function_words(one) for word in folded) for one in LANGUAGES)
    return None if english == spanish else "en" if english > spanish else "es"


def language_of(text: str) -> Language:
    return language_in(folded_words(text[:5000])) or "en"


@cache
def stopwords(language: Language) -> frozenset[str]:
    """Words that say nothing about a text's subject."""
    return frozenset(_listed(language).split())


@cache
def function_words(language: Language) -> frozenset[str]:
    """The first paragraph of the stopwords, folded. They are not worth searching for either."""
    return frozenset(folded_words(_listed(language).partition("\n\n")[0]))


def _listed(language: Language) -> str:
    file = resources.files("vaultagent.text") / "stopwords" / f"{language}.txt"
    return file.read_text(encoding="utf-8")
