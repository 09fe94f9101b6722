"""Find where a recording changes subject.

Each way of cutting has a cost: how surprising each chapter's words are, given only the words
before them in that chapter, plus a price per cut. A pause or a new scene lowers the price. The
cheapest cutting is found exactly.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from vaultagent.engines.speech.types import Cue
from vaultagent.library.recordings.transcript import ends_sentence
from vaultagent.text import terms
from vaultagent.text.words import language_of

_MOST_UNITS = 400
_SMOOTHING = 0.3
_PRICE = 6.0
_PAUSE_WORTH = 3.0  # per second beyond the speaker's usual pause, up to _LONGEST_PAUSE
_LONGEST_PAUSE = 2.5
_LONGEST_SENTENCE = 20  # seconds
_SCENE_WORTH = 7.0
_SCENE_REACH = 2.5  # seconds between a new scene and the words that go with it


@dataclass
class _Unit:
    """The shortest stretch that can stand in a chapter."""

    start: float
    invitation: float  # how much the recording itself suggests a cut here
    terms: list[str] = field(default_factory=list)


def usual_count(seconds: float) -> int:
    """Four chapters in ten minutes, eight in forty, seventeen in three hours."""
    return round(math.sqrt(seconds / 60) * 1.3)


def chapter_starts(
    cues: Sequence[Cue], seconds: float, scenes: Sequence[float] = ()
) -> list[float]:
    units = _units(cues, seconds, scenes)
    if not units:
        return [0]
    typical = usual_count(seconds)
    fewest, most = max(1, round(typical / 2)), max(4, round(typical * 1.6))
    shortest = max(4, seconds / most / 2.5)
    longest = 2.5 * seconds / fewest
    costs = _costs(units, seconds, shortest, longest)
    price, step = _PRICE, 2.0
    cuts = _cheapest(units, costs, price)
    too_many = len(cuts) > most
    if len(cuts) < fewest:  # where all cuts are alike, a lower price would buy every one at once
        costs = _costs(units, seconds, seconds / most, longest)
    while (len(cuts) > most if too_many else len(cuts) < fewest) and step < 1e4:
        price += step if too_many else -step
        step *= 1.3
        cuts = _cheapest(units, costs, price)
    return [0, *(units[cut].start for cut in cuts[1:])]


def _units(cues: Sequence[Cue], seconds: float, scenes: Sequence[float]) -> list[_Unit]:
    language = language_of(" ".join(cue.text for cue in cues[:200]))
    pauses = [0, *(max(0, b.start - a.end) for a, b in pairwise(cues))]
    usual = sorted(pauses)[len(pauses) // 2]
    punctuated = sum(ends_sentence(cue.text) for cue in cues) * 8 > len(cues)
    invitations = [_PAUSE_WORTH * min(_LONGEST_PAUSE, max(0, pause - usual)) for pause in pauses]
    for scene in scenes if cues else ():
        nearest = min(range(len(cues)), key=lambda at: abs(cues[at].start - scene))
        if cues[nearest - 1].end - _SCENE_REACH <= scene <= cues[nearest].start + _SCENE_REACH:
            invitations[nearest] += _SCENE_WORTH
    units: list[_Unit] = []
    spacing = seconds / _MOST_UNITS
    for at, cue in enumerate(cues):
        mid_sentence = at and punctuated and not ends_sentence(cues[at - 1].text)
        invitation = invitations[at] - (_PRICE if mid_sentence else 0)
        waited = cue.start - units[-1].start if units else math.inf
        if mid_sentence and waited < max(2 * spacing, _LONGEST_SENTENCE):
            waited = -1
        if waited >= spacing * (0.25 if invitation > 2 else 1):
            units.append(_Unit(cue.start, invitation))
        units[-1].terms += terms.terms(cue.text, language)
    return units


def _costs(
    units: Sequence[_Unit], seconds: float, shortest: float, longest: float
) -> list[dict[int, float]]:
    """For each first unit, the cost of a chapter that stops before each later one."""
    vocabulary = len({term for unit in units for term in unit.terms})
    edges = [0, *(unit.start for unit in units[1:]), seconds]
    costs: list[dict[int, float]] = []
    for first in range(len(units)):
        costs.append({})
        counts: Counter[str] = Counter()
        cost, total = 0.0, 0
        for stop in range(first + 1, len(units) + 1):
            for term in units[stop - 1].terms:
                cost -= math.log((counts[term] + _SMOOTHING) / (total + _SMOOTHING * vocabulary))
                counts[term] += 1
                total += 1
            length = edges[stop] - edges[first]
            if length >= shortest or (first, stop) == (0, len(units)):
                costs[first][stop] = cost
            if length > longest and edges[-1] - edges[stop] >= shortest:
                break
    return costs


def _cheapest(units: Sequence[_Unit], costs: list[dict[int, float]], price: float) -> list[int]:
    best: dict[int, tuple[float, list[int]]] = {0: (0, [])}
    for first, unit in enumerate(units):
        if first not in best:
            continue
        so_far, cuts = best[first]
        for stop, cost in costs[first].items():
            total = so_far + cost + price - unit.invitation
            if stop not in best or total < best[stop][0]:
                best[stop] = (total, [*cuts, first])
    return best[len(units)][1] if len(units) in best else [0]
