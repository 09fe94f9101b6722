"""Whether a paragraph bears on a query at all, whatever its place among the hits. No I/O.

The limits were set so that about one answer in fifty is taken for far (docs/benchmarks.md).
"""

import math
from collections.abc import Sequence

from vaultagent.search.finding.paragraphs import FoundParagraph
from vaultagent.search.finding.ranking import Signals

_USUAL_LIKENESS = 0.4  # of a hit, for when there is no embedder to tell
_BACKGROUND = 50  # the place among the nearest whose likeness is mere chance
_STANDS_OUT, _BARELY = 0.3, 0.2  # above that


def mark(found: Sequence[FoundParagraph], signals: Signals) -> None:
    outstanding = _above_chance(signals, _STANDS_OUT)
    for one in found:
        is_plain = one.passage.id in outstanding or _is_asked_for(one, signals)
        one.near = is_plain or _is_near(one, signals)
    # A reply in a chat may be the answer by its place alone, with no word of the question.
    least = min((one.score for one in found if one.near), default=math.inf)
    for one in found:
        one.near = one.near or (bool(one.passage.speaker) and one.score > least)


def without_noise(found: Sequence[FoundParagraph], signals: Signals) -> list[FoundParagraph]:
    """Those that have at least a word of the query, or more likeness than chance gives."""
    possible = {*signals.words, *_above_chance(signals, _BARELY)}
    return [one for one in found if one.passage.id in possible]


def _above_chance(signals: Signals, by: float) -> set[int]:
    """The more passages there are, the more alike the nearest are by chance.

    A one-line note in a small vault is found so, though a reranker makes little of it.
    """
    values = sorted(signals.likeness.values(), reverse=True)
    chance = max(0, values[_BACKGROUND]) if len(values) > _BACKGROUND else 0
    return {number for number, value in signals.likeness.items() if value > chance + by}


def _is_asked_for(one: FoundParagraph, signals: Signals) -> bool:
    number, note = one.passage.id, one.passage.note
    return number in signals.quoted or number in signals.dated or note in signals.named


def _is_near(one: FoundParagraph, signals: Signals) -> bool:
    stems = set(one.stems.split())
    share = sum(share for forms, share in signals.shares.items() if stems.intersection(forms))
    likeness = signals.likeness.get(one.passage.id, 0)
    if one.odds is not None:
        likeness = likeness if signals.likeness else _USUAL_LIKENESS
        return share > 0.9 or one.odds > 0 or 5 * share + 12 * likeness + one.odds > 2.5
    return share > (0.6 if signals.likeness else 0.4) or 0.4 * share + likeness > 0.45
