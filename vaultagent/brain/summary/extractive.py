"""An extractive summariser: it picks the source's own sentences and needs no model.

A sentence is worth the weight of its terms, with a lift for standing early and for echoing the
title. Once one is picked its terms lose weight, so the next one says something else.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vaultagent.brain.summary.interface import SHOWN_JOINT, Gist, Material, Part, Summary
from vaultagent.core.progress import Report
from vaultagent.core.wording import Language
from vaultagent.text import terms
from vaultagent.text.sentences import sentences
from vaultagent.text.words import language_of

NAME = "offline"

_CANDIDATES = 3000
_SUMMARY_CHARACTERS = 420
_CHAPTER_CHARACTERS = 320
_LEANS_ON_CONTEXT = re.compile(
    r"\W*(he|she|it|they|this|that|these|those|but|and|so|however|also|then|his|her|their"
    r"|él|ella|ellos|esto|eso|pero|y|sin embargo|además|también|entonces|así)\b",
    re.IGNORECASE,
)
_HOUSEKEEPING = re.compile(
    r"subscribe|newsletter|cookies|click here|all rights reserved|follow us|thanks for watching"
    r"|suscr[ií]b|haz clic|derechos reservados|síguenos|gracias por ver|https?://",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Sentence:
    place: int
    text: str
    terms: frozenset[str]
    lift: float


class ExtractiveSummaryWriter:
    def summarize(self, material: Material, language: Language, report: Report) -> Summary:
        """The result is in the source's own language, whatever `language` asks for."""
        if not any(part.paragraphs for part in material.parts):
            return _of_screens(material)
        texts = [" ".join(part.paragraphs) for part in material.parts]
        spoken = language_of(" ".join(text[:5000] for text in texts))
        counts = [Counter(terms.terms(text, spoken)) for text in texts]
        overall: Counter[str] = Counter()
        for count in counts:
            overall.update(count)
        weights = {term: math.log(0.3 + count) for term, count in overall.items()}
        for term in set(terms.terms(material.title, spoken)) & weights.keys():
            weights[term] = weights[term] * 1.5 + 0.5

        paragraphs = [paragraph for part in material.parts for paragraph in part.paragraphs]
        candidates = _candidates(paragraphs, spoken)
        wanted = min(3, math.ceil(len(candidates) / 4))
        picked = _pick(candidates, weights, wanted + min(5, math.ceil(len(candidates) / 3)))
        while (
            wanted > 1 and sum(len(one.text) for one in picked[: wanted - 1]) > _SUMMARY_CHARACTERS
        ):
            wanted -= 1
        chapters = {}
        if material.chaptered:
            spread = Counter(term for count in counts for term in count)
            for number, (part, count) in enumerate(zip(material.parts, counts, strict=True)):
                # What sets a chapter apart is what the others do not say.
                own = {
                    term: math.log(0.5 + times) * math.log(1 + len(counts) / spread[term])
                    for term, times in count.items()
                }
                chapters[number] = _gist(part, own, spoken)
        summary = " ".join(_in_order(picked[:wanted]))
        return Summary(NAME, summary, _in_order(picked[wanted : wanted + 5]), (), chapters)


def _of_screens(material: Material) -> Summary:
    """What is shown is brief already: the first screen sums up, and each later one is a point."""
    screens = [screen for part in material.parts for screen in part.shown if " " in screen]
    later = screens[1:]
    points = tuple(screen[:200] for screen in later[:: max(1, math.ceil(len(later) / 8))])
    chapters = {number: _shown_gist(part) for number, part in enumerate(material.parts)}
    return Summary(NAME, "".join(screens[:1])[:_SUMMARY_CHARACTERS], points, (), chapters)


def _shown_gist(part: Part) -> Gist:
    lines = (line for screen in part.shown for line in screen.split(SHOWN_JOINT))
    return Gist(part.title, tuple(line for line in lines if line not in part.title)[:4])


def _candidates(paragraphs: Sequence[str], language: Language) -> list[_Sentence]:
    found: dict[str, bool] = {}  # text: whether it opens its paragraph
    for paragraph in paragraphs:
        for at, text in enumerate(sentences(paragraph)):
            found.setdefault(text, at == 0)
    whole = [text for text in found if _is_whole(text)]
    usable = whole if len(whole) * 5 >= len(found) or len(whole) > 8 else list(found)
    usable = usable[:: max(1, math.ceil(len(usable) / _CANDIDATES))]
    return [
        _Sentence(
            place, text, frozenset(terms.terms(text, language)), _lift(text, place, found[text])
        )
        for place, text in enumerate(usable)
    ]


def _is_whole(text: str) -> bool:
    """Whether a text is a sentence, and not a heading, a table row or a caption."""
    long_enough = len(text.split()) >= 4 or len(text) > 12
    return long_enough and bool(re.search(r"""[.!?。！？]["'”’»)」]*$""", text)) and text[0] != "|"


def _lift(text: str, place: int, opens_paragraph: bool) -> float:
    lift = (1 + 1 / (1 + place / 2)) * (1.1 if opens_paragraph else 1)
    if _LEANS_ON_CONTEXT.match(text):
        lift *= 0.7
    if text.endswith("?") or (text.count('"') + text.count("“") + text.count("”")) % 2:
        lift *= 0.6
    return lift * (0.2 if _HOUSEKEEPING.search(text) else 1)


def _pick(
    candidates: Sequence[_Sentence], weights: Mapping[str, float], count: int, brevity: float = 0.6
) -> list[_Sentence]:
    """Best first. `brevity` is the power of its length by which a sentence's worth is divided."""
    weights = dict(weights)

    def worth(sentence: _Sentence) -> tuple[float, int]:
        total = math.fsum(weights.get(term, 0) for term in sentence.terms)
        return sentence.lift * total / (len(sentence.text) + 40) ** brevity, -sentence.place

    picked: list[_Sentence] = []
    rest = list(candidates)
    while rest and len(picked) < count:
        best = max(rest, key=worth)
        picked.append(best)
        rest = [other for other in rest if other is not best and not _repeats(other, best)]
        weights |= {term: weights.get(term, 0) * 0.4 for term in best.terms}
    return picked


def _repeats(one: _Sentence, other: _Sentence) -> bool:
    return len(one.terms & other.terms) > 0.7 * len(one.terms | other.terms)


def _in_order(picked: Sequence[_Sentence]) -> tuple[str, ...]:
    return tuple(sentence.text for sentence in sorted(picked, key=lambda one: one.place))


def _gist(part: Part, weights: Mapping[str, float], language: Language) -> Gist:
    if not part.paragraphs:
        return _shown_gist(part)
    candidates = _candidates(part.paragraphs, language)
    points = _pick(candidates, weights, 2 if len(candidates) < 10 else 3, brevity=0.9)
    if sum(len(point.text) for point in points) > _CHAPTER_CHARACTERS:
        points = points[:2]
    return Gist(part.title or _headline(part, weights, language), _in_order(points))


def _headline(part: Part, weights: Mapping[str, float], language: Language) -> str:
    """The two most telling phrases, where a phrase is a short run of content words."""
    phrases: Counter[tuple[str, ...]] = Counter()
    spelling: dict[tuple[str, ...], str] = {}
    for clause in re.split(r"[^\w\s'’-]", " . ".join(part.paragraphs)):
        tokens = clause.split()
        stems = [terms.terms(token, language) for token in tokens]
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + 3, len(tokens)) + 1):
                inner = tokens[start + 1 : end - 1]
                joined = all(stems[start + 1 : end - 1]) or inner in (["of"], ["de"], ["del"])
                if stems[start] and stems[end - 1] and joined:
                    key = tuple(stem for group in stems[start:end] for stem in group)
                    phrases[key] += 1
                    spelling.setdefault(key, " ".join(tokens[start:end]))

    def worth(key: tuple[str, ...]) -> float:
        # Words that met only once are rarely a phrase.
        cohesion = 1 if len(key) == 1 or phrases[key] > 1 else 0.6 / (len(key) - 1)
        return sum(weights.get(stem, 0) for stem in key) * cohesion * math.log(1 + phrases[key])

    chosen: list[tuple[str, ...]] = []
    for key in sorted(phrases, key=worth, reverse=True):
        if len(chosen) < 2 and not any(set(key) & set(other) for other in chosen):
            chosen.append(key)
    title = ", ".join(spelling[key][:60] for key in chosen)
    return title[:1].upper() + title[1:]
