"""A text's words, the common ones among them, and which language they are in."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib import resources

from vaultagent.core.wording import LANGUAGES, Language
from vaultagent.text.scripts import HANGUL, korean_parts

# Japanese, Chinese, Thai, Lao, Burmese and Khmer, where each character counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0eff\u1000-\u1049\u1780-\u17d3"
# In the scripts of India these are a word's vowels, though to `\w` they are no letters.
_VOWEL_SIGNS = "".join(
    sign for sign in map(chr, range(0x900, 0xE00)) if unicodedata.category(sign).startswith("M")
)
_LETTER = rf"[^\W_{_UNSPACED}{HANGUL}]"
_FOLDED = re.compile(rf"{_LETTER}+(?:[{_VOWEL_SIGNS}]+{_LETTER}*)*|[{_UNSPACED}]|[{HANGUL}]+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_KOREAN = re.compile(f"[{HANGUL}]")
# Letters that are typed in more than one way, and that Unicode does not take apart.
_PLAIN = {
    **dict(zip("łøđðħıŧ♯", "loddhit#", strict=True)),
    "æ": "ae",
    "œ": "oe",
    "þ": "th",
    **dict.fromkeys("\u0622\u0623\u0625\u0671", "\u0627"),  # alef
    **dict.fromkeys("\u0626\u0649\u06cc", "\u064a"),  # yeh
    **dict(zip("\u0624\u0629\u06a9", "\u0648\u0647\u0643", strict=True)),  # waw, heh and kaf
    **{chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)},
}
# The soft hyphen, the joiner, and the marks that Hebrew and Arabic mostly leave out.
_OPTIONAL = (
    "\xad\u200d\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed"
)
_VARIANT = re.compile(f"[{''.join(_PLAIN)}{_OPTIONAL}]")
# Names that are told apart by a sign: C++, C# and .NET. Each is spelled out, as people say it.
_SIGNED_NAMES = [
    (sign, re.compile(pattern, re.ASCII), spelled)
    for sign, pattern, spelled in (
        ("++", r"\b([a-z])\+\+(?![a-z+])", r"\1plusplus "),
        ("#", r"\b([a-gjq])#(?![a-z#^])", r"\1sharp "),
        (".net", r"(?:(?<![\w.])|(?<=\basp)|(?<=\bado)|(?<=\bvb))\.net(?![a-z])", " dotnet "),
    )
]
_SPELLED = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_]+(?:['’-][^\W\d_]+)*")
_ACCENTS = re.compile("[\u0300-\u036f]")
_POSSESSIVE = re.compile(r"['’](?:s|t|d|m|ll|re|ve)\b")


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


def folded_words(text: str) -> list[str]:
    """For matching: words and numbers, without case or accents."""
    text = _POSSESSIVE.sub("", without_accents(text).casefold())
    if not text.isascii():
        text = _VARIANT.sub(lambda letter: _PLAIN.get(letter[0], ""), text)
    for sign, name, spelled in _SIGNED_NAMES:
        text = name.sub(spelled, text) if sign in text else text
    if text.isascii():
        return _ASCII_WORD.findall(text)
    found = _FOLDED.findall(text)
    if not _KOREAN.search(text):
        return found
    return [
        part for word in found for part in (korean_parts(word) if _KOREAN.match(word) else [word])
    ]


def spelled_words(text: str) -> list[str]:
    """For showing: words in lower case, with their accents and hyphens, and no numbers."""
    return _SPELLED.findall(unicodedata.normalize("NFC", text).lower().replace("’", "'"))


def language_in(folded: Sequence[str]) -> Language | None:
    """The language of some folded words, or None if they do not tell."""
    english, spanish = (sum(map(function_words(one).__contains__, folded)) for one in LANGUAGES)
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
