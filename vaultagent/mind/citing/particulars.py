"""The figures and names in a claim, which its source must have whatever the wording."""

import re
from collections.abc import Sequence
from functools import cached_property

from vaultagent.core.wording import LANGUAGES
from vaultagent.text.words import folded_words, stopwords

_FIGURE = re.compile(r"(?<![\w.,:/^-])\d++(?:[.,]\d++|[ \u00a0\u202f]\d{3}\b)*+(?![\w/]|[:-]\d)")
_DIGITS = re.compile(r"\d+(?:[.,]\d+|[ \u00a0\u202f]\d{3}\b)*")
# What shows that a figure was worked out or rounded: words before it, and words after it.
_RECKONED = re.compile(
    r"(?i)[=≈~+×]|\b(?:total\w*|sum|so|differ\w*|average|together|that is|suma|diferencia|media"
    r"|as[ií] que|es decir)\b|\b(?:about|around|roughly|nearly|almost|over|under|approx\w*|some"
    r"|than|unos|unas|casi|cerca|alrededor|aprox\w*|m[aá]s de|menos de|hace)\b.{0,16}\Z"
)
_RECKONED_AFTER = re.compile(
    r"(?i)[^,;]{0,24}?(?:[=≈+×]|\b(?:ago|later|earlier|total|together|average|more|fewer|less"
    r"|despu[eé]s|antes|m[aá]s|menos|media)\b)"
)
_MEASURE = re.compile(rf"({_FIGURE.pattern}) ?(%|°\w?|[^\W\d]{{2,}})")
_COUNTS = {
    word: str(count)
    for words in (
        "two three four five six seven eight nine ten",
        "dos tres cuatro cinco seis siete ocho nueve diez",
    )
    for count, word in enumerate(words.split(), 2)
}
_SPELLED_FIGURES = re.compile(
    r"(?i)\b(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|half|quarter|third"
    r"|veint\w+|treinta|(?:cuar|cincu|ses|set|och|nov)enta|\w*cient[oa]s?|cien|mil|mitad|tercio)\b"
)
_SCALE = re.compile(r"(?i)\b(?:[mb]illi?[oó]n\w*|thousand|mil)\b|\d ?[kM]\b")
_NAME = re.compile(r"(?<=[a-záéíóúñ,] )(?:[A-ZÁÉÍÓÚÑ][^\W\dA-Z_]{2,} ?){2,3}")
_RECKONING_CHARACTERS = 200
_SMALL = 20  # a number up to this is mostly a count that the writer has made


class Particulars:
    """The figures and names in a text."""

    def __init__(self, text: str) -> None:
        self._text = text

    def has_figure(self, figure: str, scaled: bool = False) -> bool:
        """With `scaled`, "1.5 million" is 1,500,000."""
        digits = re.sub(r"\D", "", figure)
        is_scaled = (scaled or self._has_scale) and digits.strip("0") in self._unscaled
        return digits in self._figures or is_scaled

    def has_word(self, word: str) -> bool:
        return word in self._words

    @cached_property
    def _figures(self) -> set[str]:
        found = _DIGITS.findall(self._text)
        whole = {re.sub(r"\D", "", one) for one in found}
        years = {one[2:] for one in whole if len(one) == 4}  # as in "the 70s"
        return whole | years | {part for one in found for part in re.split(r"\D", one)}

    @cached_property
    def _unscaled(self) -> set[str]:
        return {one.strip("0") for one in self._figures}

    @cached_property
    def _has_scale(self) -> bool:
        return bool(_SCALE.search(self._text))

    @cached_property
    def _words(self) -> set[str]:
        return set(folded_words(self._text))


def lacking_figure(claim: str, block: str, known: Sequence[Particulars]) -> str:
    """A figure that the claim gives as exact, and that is nowhere in what is `known`.

    None is told if the block spells a number out, since the claim may be that one in digits.
    """
    scaled = bool(_SCALE.search(claim))
    for figure in (one[0] for one in _FIGURE.finditer(claim) if _is_exact(one)):
        if figure.isdecimal() and int(figure[:9]) <= _SMALL:
            continue
        may_be_spelled = len(figure.rstrip("0,. ")) <= 2 and _SPELLED_FIGURES.search(block)
        if not may_be_spelled and not any(one.has_figure(figure, scaled) for one in known):
            return str(figure)
    return ""


def changed_figure(claim: str, block: str, known: Sequence[Particulars]) -> str:
    """A figure that is not `known`, where the block gives another with the same unit."""
    own = numbers_in(claim)
    measures = [(numbers_in(figure), unit) for figure, unit in _MEASURE.findall(block)]
    units = {unit for _, unit in measures if not _is_stopword(unit)}
    units -= {unit for figure, unit in measures if figure <= own}
    for found in _MEASURE.finditer(claim):
        is_new = found[2] in units and not numbers_in(found[1]) <= numbers_in(block)
        if is_new and _is_exact(found) and not any(one.has_figure(found[1]) for one in known):
            return "" if _SPELLED_FIGURES.search(block) else found[1]
    return ""


def _is_exact(figure: re.Match[str]) -> bool:
    claim, start = figure.string, figure.start()
    is_reckoned = _RECKONED.search(claim, max(0, start - _RECKONING_CHARACTERS), start)
    return not is_reckoned and not _RECKONED_AFTER.match(claim, figure.end())


def lacking_name(claim: str, known: Sequence[Particulars]) -> str:
    """A name of which no word is `known`."""
    for name in _NAME.findall(claim):
        if not any(one.has_word(word) for word in folded_words(name) for one in known):
            return str(name).strip()
    return ""


def numbers_in(plain: str) -> set[str]:
    spelled = {_COUNTS[word] for word in folded_words(plain) if word in _COUNTS}
    return spelled | {re.sub(r"\D", "", one) for one in _DIGITS.findall(plain)}


def _is_stopword(word: str) -> bool:
    return any(word in stopwords(language) for language in LANGUAGES)
