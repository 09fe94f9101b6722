"""How far a block bears out a claim that is made in other words."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

from vaultagent.core.wording import LANGUAGES
from vaultagent.search.passages import without_markup
from vaultagent.text import stems
from vaultagent.text.words import folded_words, language_in, stopwords

_STEM_LETTERS = 5  # as much as "photosynthesis" and "fotosíntesis" share, once respelled
_RESPELLED = re.compile(r"ph|th|ch|y|^e(?=s[cpt])|ti(?=on)|([a-z])\1")
_SPELLINGS = {"ph": "f", "th": "t", "ch": "c", "y": "i", "e": "", "ti": "ci"}
_COMMONEST = 300  # blocks; a term that is in more tells nothing about which is meant

_FIGURE = re.compile(r"(?<![\w.,:/^-])\d++(?:[.,]\d++|[ \u00a0\u202f]\d{3}\b)*+(?![\w/]|[:-]\d)")
_DIGITS = re.compile(r"\d+(?:[.,]\d+|[ \u00a0\u202f]\d{3}\b)*")
_RECKONED = re.compile(
    r"(?i)[=≈~+×]|\b(?:about|around|roughly|nearly|almost|over|under|approx\w*|some|than|total|ago"
    r"|sum|so|differ\w*|average|later|earlier|together|unos|unas|casi|cerca|alrededor|aprox\w*"
    r"|m[aá]s de|menos de|suma|diferencia|hace|despu[eé]s|antes|media)\b"
)
_SPELLED_FIGURES = re.compile(
    r"(?i)\b(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|half|quarter|third"
    r"|veint\w+|treinta|(?:cuar|cincu|ses|set|och|nov)enta|\w*cient[oa]s?|cien|mil|mitad|tercio)\b"
)
_SCALE = re.compile(r"(?i)\b(?:[mb]illi?[oó]n\w*|thousand|mil)\b|\d ?[kM]\b")
_NAME = re.compile(r"(?<=[a-záéíóúñ,] )(?:[A-ZÁÉÍÓÚÑ][^\W\dA-Z_]{2,} ?){2,3}")
_SMALL = 20  # a number up to this is mostly a count that the writer has made


def terms_in(plain: str) -> set[str]:
    """What a text is about, spelled so that names and cognates are the same in both languages."""
    words = folded_words(plain)
    telling = [word for word in words if word not in _stopwords() and len(word) > 1]
    return {_respelled(stem) for stem in stems.stems(telling, language_in(words) or "en")}


class Subjects:
    """Which of some texts share the most terms with a claim."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._having: dict[str, list[int]] = defaultdict(list)
        for at, text in enumerate(texts):
            for term in terms_in(without_markup(text)):
                self._having[term].append(at)

    def best(self, terms: set[str]) -> list[tuple[int, int]]:
        """The two best texts' places, each with the number of terms that it shares."""
        lists = (self._having.get(term, []) for term in terms)
        counts = Counter(at for having in lists if len(having) <= _COMMONEST for at in having)
        return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:2]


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
    if _RECKONED.search(claim):
        return ""
    scaled = bool(_SCALE.search(claim))
    for figure in _FIGURE.findall(claim):
        if figure.isdecimal() and int(figure[:9]) <= _SMALL:
            continue
        may_be_spelled = len(figure.rstrip("0,. ")) <= 2 and _SPELLED_FIGURES.search(block)
        if not may_be_spelled and not any(one.has_figure(figure, scaled) for one in known):
            return str(figure)
    return ""


def lacking_name(claim: str, block: str, known: Sequence[Particulars]) -> str:
    """A name of which no word is `known`. Across languages none is told, as names translate."""
    if not in_one_language(claim, block):
        return ""
    for name in _NAME.findall(claim):
        if not any(one.has_word(word) for word in folded_words(name) for one in known):
            return str(name).strip()
    return ""


def in_one_language(claim: str, block: str) -> bool:
    languages = {language_in(folded_words(text[:2_000])) for text in (claim, block)}
    return len(languages - {None}) < 2


@cache
def _stopwords() -> frozenset[str]:
    return frozenset(word for one in LANGUAGES for word in folded_words(" ".join(stopwords(one))))


@lru_cache(maxsize=32_768)
def _respelled(stem: str) -> str:
    if not stem.isalpha():
        return stem
    return _RESPELLED.sub(lambda found: found[1] or _SPELLINGS[found[0]], stem)[:_STEM_LETTERS]
