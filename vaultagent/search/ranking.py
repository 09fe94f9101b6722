"""Put what keywords and vectors found in one order. No I/O.

Scores are added, not ranks: a rank cannot say that the best keyword match is still a poor one.
The weights are log-odds, rounded from a fit to questions about chats (docs/benchmarks.md).
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vaultagent.search.roles import Role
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
_COPY, _NOT_PROSE, _RECORD, _RECORD_ASKS = -1.0, -5.0, -3.0, -4.0
_HIGHLIGHT, _NAMED, _NAMED_BEST = 1.0, 0.5, 3.0
_USUAL_TURN, _LONG_TURN = 150, 400
_NEAR_ODDS, _NEAR_WORDS, _NEAR_LIKENESS = -3.0, 0.4, 0.4
_SURE_WORDS, _SURE_LIKENESS = 0.7, 0.6

Scores = dict[int, float]  # by a passage's id


class Candidate(NamedTuple):
    id: int
    note: int
    unit: int
    day: int
    speaker: str
    asks: bool
    size: int
    role: Role
    highlighted: bool
    outside: bool
    record: bool  # the agent's own, and no source or note of the owner's
    copy: bool  # in a canvas or a processed file, which mostly repeat a note


Ranked = list[tuple[float, Candidate]]


@dataclass(frozen=True)
class Evidence:
    """What speaks for each passage, by its id. Each kind of score runs from 0 to about 1."""

    words: Mapping[int, float]
    meaning: Mapping[int, float] = field(default_factory=dict)  # beside the others that were found
    likeness: Mapping[int, float] = field(default_factory=dict)  # beside unrelated text
    quoted: Collection[int] = ()
    dated: Collection[int] = ()
    spans: Sequence[DateRange] = ()
    speakers: Collection[str] = ()  # that the query names
    named: Mapping[int, int] = field(default_factory=dict)  # notes, with their first passages
    about_talk: bool = False

    def strength(self, number: int) -> float:
        return self.words.get(number, 0) + self.meaning.get(number, 0) / 2


def scaled(
    likeness: Mapping[int, float], candidates: Sequence[Candidate], full: int
) -> Iterator[tuple[int, float]]:
    """Scale likeness to the range of the nearest `full`.

    The top is the best evidence. An earlier copy of the question would flatten all the rest.
    """
    if not (values := sorted(set(likeness.values()), reverse=True)):
        return
    sources = (one.id for one in candidates if not one.record and one.role == "prose")
    best = max((likeness[number] for number in sources if number in likeness), default=values[0])
    floor = values[full - 1] if len(values) >= full else min(values[-1], best - 0.1)
    for number, value in likeness.items():
        yield number, min(1.5, max(0, value - floor) / (max(best - floor, 0) + 1e-9))


def ranked(candidates: Sequence[Candidate], evidence: Evidence) -> Ranked:
    by_id = {one.id: one for one in candidates}
    strengths = {one.id: evidence.strength(one.id) for one in candidates}
    best: dict[int, float] = {}
    for one in candidates:
        best[one.note] = max(best.get(one.note, 0), strengths[one.id])
    closeness = {day: _closeness(day, evidence.spans) for day in {one.day for one in candidates}}
    scored = []
    for one in candidates:
        own, context, answers = strengths[one.id], 0.0, 0.0
        # A reply must not be found by the question before it, or it would beat its own sources.
        is_alone = one.record and not evidence.about_talk
        for step in () if is_alone else _STEPS:
            if (other := by_id.get(one.id + step)) and other.note == one.note:
                context += _NEIGHBOUR * strengths[other.id]
                if step == -1 and other.asks:
                    answers += _QUESTION_BEFORE * strengths[other.id]
        is_asked_for = one.id in evidence.dated or one.id == evidence.named.get(one.note)
        if not (own or answers or (one.speaker and context) or is_asked_for):
            continue
        context += 0 if is_alone else _NOTE * (best[one.note] - own)
        score = (
            _WORDS * evidence.words.get(one.id, 0)
            + _MEANING * evidence.meaning.get(one.id, 0)
            + _NOTE * own
            + _PHRASE * (one.id in evidence.quoted)
            + _DATE * closeness[one.day]
            + _standing(one, evidence)
            + answers
            + (context + _as_turn(one, evidence) if one.speaker else _PROSE_CONTEXT * context)
        )
        scored.append((score, one))
    scored.sort(key=lambda pair: (-pair[0], pair[1].id))
    lifted = openers(scored, evidence)
    scored = [(score + _NAMED_BEST * (one.id in lifted), one) for score, one in scored]
    return sorted(scored, key=lambda pair: -pair[0])


def openers(order: Ranked, evidence: Evidence) -> set[int]:
    """The best passage of each note that the query names."""
    best = {one.note: one.id for _, one in reversed(order) if one.note in evidence.named}
    return set(best.values())


def is_near(one: Candidate, evidence: Evidence, odds: float | None) -> bool:
    """Whether a passage bears on the query. `odds` are the reranker's, if there is one."""
    words, likeness = evidence.words.get(one.id, 0), evidence.likeness.get(one.id, 0)
    if one.id in evidence.quoted or one.id in evidence.dated or one.note in evidence.named:
        return True
    if odds is None:
        return words >= _NEAR_WORDS or likeness >= _NEAR_LIKENESS
    return odds >= _NEAR_ODDS or words >= _SURE_WORDS or likeness >= _SURE_LIKENESS


def _standing(one: Candidate, evidence: Evidence) -> float:
    """What a passage is worth for what it is, whatever it says."""
    as_record = 0 if evidence.about_talk else _RECORD + _RECORD_ASKS * one.asks
    return (
        _COPY * one.copy
        + _NOT_PROSE * (one.role != "prose")
        + _HIGHLIGHT * one.highlighted
        + _NAMED * (one.note in evidence.named)
        + as_record * one.record
    )


def _as_turn(turn: Candidate, evidence: Evidence) -> float:
    """Score a chat turn. People tell their own news, and seldom in a greeting or a question."""
    length = math.log(max(1, min(turn.size, _LONG_TURN)) / _USUAL_TURN)
    return _SPEAKER * (turn.speaker in evidence.speakers) + _ASKS * turn.asks + _LENGTH * length


def _closeness(day: int, spans: Sequence[DateRange]) -> float:
    """How well a day fits the dates asked for. Things get written down after they happen."""
    late = [day - span.last.toordinal() for span in spans if day >= span.first.toordinal()]
    days = min(late, default=math.inf)
    return 1 if days <= 0 else 0.8 if days <= 3 else 0.5 if days <= 10 else 0
