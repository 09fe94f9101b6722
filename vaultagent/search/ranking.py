"""Put what keywords and vectors found in one order. No I/O.

Scores are added, not ranks: a rank cannot say that the best keyword match is still a poor one.
The weights are log-odds, rounded from a fit to questions about chats (docs/benchmarks.md).
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vaultagent.text.dates import DateRange

REACH = 2  # passages on each side
RERANKER_WEIGHT = 0.5

_STEPS = [step for step in range(-REACH, REACH + 1) if step]
_WORDS, _MEANING, _PHRASE = 3.0, 1.8, 6.0
_NOTE = 3.0
_NEIGHBOUR, _QUESTION_BEFORE = 0.65, 1.5
_PROSE_CONTEXT = 0.3  # a turn of a chat leans on those around it far more than a paragraph does
_DATE = 3.5
_SPEAKER, _ASKS, _LENGTH = 1.8, -0.5, 1.1
_COPY = -1.0
_USUAL_TURN, _LONG_TURN = 150, 400

Scores = dict[int, float]  # by a passage's id


class Candidate(NamedTuple):
    id: int
    note: int
    unit: int
    day: int
    speaker: str
    asks: bool
    size: int
    copy: bool  # in a canvas or a processed file, which mostly repeat a note


@dataclass(frozen=True)
class Evidence:
    """What speaks for each passage, by its id. Both kinds of score run from 0 to about 1."""

    words: Mapping[int, float]
    meaning: Mapping[int, float]
    quoted: Collection[int] = ()
    dated: Collection[int] = ()
    spans: Sequence[DateRange] = ()
    named: Collection[str] = field(default_factory=frozenset)  # speakers that the query names

    def strength(self, number: int) -> float:
        return self.words.get(number, 0) + self.meaning.get(number, 0) / 2


def scaled(cosines: Sequence[float], full: int) -> list[float]:
    """Scale cosines to the range of the nearest `full`, since their worth depends on the model."""
    if not cosines:
        return []
    best = cosines[0]
    floor = cosines[full - 1] if len(cosines) >= full else min(cosines[-1], best - 0.1)
    return [max(0, cosine - floor) / (best - floor + 1e-9) for cosine in cosines]


def ranked(candidates: Sequence[Candidate], evidence: Evidence) -> list[tuple[float, Candidate]]:
    by_id = {one.id: one for one in candidates}
    strengths = {one.id: evidence.strength(one.id) for one in candidates}
    best: dict[int, float] = {}
    for one in candidates:
        best[one.note] = max(best.get(one.note, 0), strengths[one.id])
    closeness = {day: _closeness(day, evidence.spans) for day in {one.day for one in candidates}}
    scored = []
    for one in candidates:
        context = answers = 0.0
        for step in _STEPS:
            if (other := by_id.get(one.id + step)) and other.note == one.note:
                context += _NEIGHBOUR * strengths[other.id]
                if step == -1 and other.asks:
                    answers += _QUESTION_BEFORE * strengths[other.id]
        own = strengths[one.id]
        if not (own or answers or (one.speaker and context) or one.id in evidence.dated):
            continue
        context += _NOTE * (best[one.note] - own)
        score = (
            _WORDS * evidence.words.get(one.id, 0)
            + _MEANING * evidence.meaning.get(one.id, 0)
            + _NOTE * own
            + _PHRASE * (one.id in evidence.quoted)
            + _DATE * closeness[one.day]
            + _COPY * one.copy
            + answers
            + (context + _as_turn(one, evidence) if one.speaker else _PROSE_CONTEXT * context)
        )
        scored.append((score, one))
    return sorted(scored, key=lambda pair: (-pair[0], pair[1].id))


def _as_turn(turn: Candidate, evidence: Evidence) -> float:
    """Score a chat turn. People tell their own news, and seldom in a greeting or a question."""
    length = math.log(max(1, min(turn.size, _LONG_TURN)) / _USUAL_TURN)
    return _SPEAKER * (turn.speaker in evidence.named) + _ASKS * turn.asks + _LENGTH * length


def _closeness(day: int, spans: Sequence[DateRange]) -> float:
    """How well a day fits the dates asked for. Things get written down after they happen."""
    late = [day - span.last.toordinal() for span in spans if day >= span.first.toordinal()]
    days = min(late, default=math.inf)
    return 1 if days <= 0 else 0.8 if days <= 3 else 0.5 if days <= 10 else 0
