"""An extractive summariser: it picks the source's own sentences and needs no model.

Only a sentence of running text that makes sense alone is a candidate. With none, a short text is
its own summary and a long one gets none. A sentence is worth the weight of its terms, with a lift
for standing early and for echoing the title. Once one is picked its terms lose weight, so the next
one says something else.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vaultagent.brain.summary.interface import SHOWN_JOINT, Gist, Material, Part, Summary
from vaultagent.core.progress import Report
from vaultagent.core.wording import Language
from vaultagent.text import boilerplate, doubtful, headline, standalone, terms
from vaultagent.text.sentences import sentences
from vaultagent.text.words import language_of

NAME = "offline"

_CANDIDATES = 3000
_SUMMARY_CHARACTERS = 420
_CHAPTER_CHARACTERS = 320
_MOST_POINTS = 5
_TEX_OR_CUT_SHORT = re.compile(r"\\[A-Za-z]|…$")
_LABELLED = re.compile(r"[^:]{2,60}: ")  # such as "Step 1: …", which is seldom a whole sentence


@dataclass(frozen=True)
class _Sentence:
    place: int
    text: str
    terms: frozenset[str]
    lift: float


class ExtractiveSummaryWriter:
    def summarize(self, material: Material, language: Language, report: Report) -> Summary:
        """The result is in the source's own language, whatever `language` asks for."""
        if not material.abstract and not any(part.paragraphs for part in material.parts):
            return _of_screens(material)
        texts = [" ".join(_running_text(part)) for part in material.parts]
        spoken = language_of(" ".join(text[:5000] for text in texts))
        counts = [Counter(terms.terms(text, spoken)) for text in texts]
        overall: Counter[str] = Counter()
        for count in counts:
            overall.update(count)
        weights = {term: math.log(0.3 + count) for term, count in overall.items()}
        for term in set(terms.terms(material.title, spoken)) & weights.keys():
            weights[term] = weights[term] * 1.5 + 0.5

        paragraphs = [paragraph for part in material.parts for paragraph in _running_text(part)]
        candidates = _candidates(paragraphs, spoken)
        chapters = _gists(material, counts, spoken) if material.chaptered else {}
        if material.abstract:
            rest = [one for one in candidates if one.text[-25:] not in material.abstract]
            points = _pick(rest, weights, min(_MOST_POINTS, math.ceil(len(rest) / 3)))
            return Summary(NAME, material.abstract, _in_order(points), (), chapters)
        if not candidates:
            return Summary(NAME, _whole_if_short(paragraphs), (), (), chapters)
        wanted = min(3, math.ceil(len(candidates) / 4))
        more = min(_MOST_POINTS, math.ceil(len(candidates) / 3))
        picked = _pick(candidates, weights, wanted + more)
        while (
            wanted > 1 and sum(len(one.text) for one in picked[: wanted - 1]) > _SUMMARY_CHARACTERS
        ):
            wanted -= 1
        summary = " ".join(_in_order(picked[:wanted]))
        return Summary(NAME, summary, _in_order(picked[wanted:][:_MOST_POINTS]), (), chapters)


def _running_text(part: Part) -> list[str]:
    return [text for at, text in enumerate(part.paragraphs) if at not in part.asides]


def _whole_if_short(paragraphs: Sequence[str]) -> str:
    if sum(map(len, paragraphs)) > _SUMMARY_CHARACTERS:
        return ""
    said = (text for paragraph in paragraphs for text in sentences(paragraph))
    return " ".join(text for text in said if _is_quotable(text))


def _is_quotable(text: str) -> bool:
    return not (boilerplate.may_be_notice(text) or _TEX_OR_CUT_SHORT.search(text))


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
    said = [list(sentences(boilerplate.without_dateline(one))) for one in paragraphs]
    # Automatic captions and hasty notes have no punctuation or no capitals, so their pieces are all
    # that there is to pick from.
    finished = sum(
        standalone.is_finished(text) and not text[0].islower() for texts in said for text in texts
    )
    unpunctuated = 5 * finished < sum(map(len, said))
    found: dict[str, bool] = {}  # text: whether it opens its paragraph
    for texts in said:
        for text in texts if unpunctuated else standalone.begun_afresh(texts):
            found.setdefault(text, text == texts[0])
    spread = list(found)[:: max(1, math.ceil(len(found) / _CANDIDATES))]
    usable = [
        text
        for text in spread
        if (unpunctuated or standalone.stands_alone(text, language)) and _is_quotable(text)
    ]
    return [
        _Sentence(
            place,
            text,
            frozenset(terms.terms(text, language)),
            _lift(text, place, found[text], language),
        )
        for place, text in enumerate(usable)
    ]


def _lift(text: str, place: int, opens_paragraph: bool, language: Language) -> float:
    lift = (1 + 1 / (1 + place / 2)) * (1.1 if opens_paragraph else 1)
    if _LABELLED.match(text) or doubtful.is_doubtful(text, language):
        lift *= 0.3
    return lift * (0.7 if text[0] in '"“«' else 1)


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


def _gists(
    material: Material, counts: Sequence[Counter[str]], language: Language
) -> dict[int, Gist]:
    """`counts` has the terms of each part."""
    spread = Counter(term for count in counts for term in count)
    taken = {part.title.lower() for part in material.parts}
    gists = {}
    for number, (part, count) in enumerate(zip(material.parts, counts, strict=True)):
        if not part.paragraphs:
            gists[number] = _shown_gist(part)
            continue
        # What sets a chapter apart is what the others do not say.
        own = {
            term: math.log(0.5 + times) * math.log(1 + len(counts) / spread[term])
            for term, times in count.items()
        }
        paragraphs = _running_text(part)
        title = part.title or headline.headline(paragraphs, own, language, taken)
        taken.add(title.lower())
        gists[number] = Gist(title, _points(paragraphs, own, language))
    return gists


def _points(
    paragraphs: Sequence[str], weights: Mapping[str, float], language: Language
) -> tuple[str, ...]:
    candidates = _candidates(paragraphs, language)
    points = _pick(candidates, weights, 2 if len(candidates) < 10 else 3, brevity=0.9)
    if sum(len(point.text) for point in points) > _CHAPTER_CHARACTERS:
        points = points[:2]
    return _in_order(points)
