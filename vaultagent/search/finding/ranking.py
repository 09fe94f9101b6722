"""Put what keywords and vectors found in one order. No I/O.

Scores are added, not ranks: a rank cannot say that the best keyword match is still a poor one.
The weights are log-odds, rounded from two fits: one for prose, and one for the turns of a chat
(docs/benchmarks.md).
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vaultagent.search.roles import Role
from vaultagent.text.dates import DateRange
from vaultagent.text.stems import Forms

REACH = 2  # passages on each side
RERANKER_WEIGHT = 0.5

_STEPS = [step for step in range(-REACH, REACH + 1) if step]
_PHRASE, _DATE = 6.0, 3.5
_COPY, _NOT_PROSE, _RECORD, _RECORD_ASKS = -1.0, -5.0, -3.0, -4.0
_RECORD_ASKED_FOR = 2.0
_HIGHLIGHT, _NAMED = 1.0, 0.5
_USUAL_BYTES, _LONG_TURN = 150, 400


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
    in_long_note: bool
    copy: bool  # in a canvas or a processed file, which mostly repeat a note


Ranked = list[tuple[float, Candidate]]


@dataclass(frozen=True)
class Signals:
    """What speaks for each passage, by its id. Each kind of score runs from 0 to about 1."""

    words: Mapping[int, float]
    shares: Mapping[Forms, float]  # of the query, by word
    meaning: Mapping[int, float] = field(default_factory=dict)  # beside the others that were found
    likeness: Mapping[int, float] = field(default_factory=dict)  # beside unrelated text
    chance: float = 0  # the likeness that many passages reach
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


def ranked(candidates: Sequence[Candidate], signals: Signals) -> Ranked:
    """The best first, behind one passage of each note that the query names."""
    context = _Context(candidates, signals)
    closeness = {day: _closeness(day, signals.spans) for day in {one.day for one in candidates}}
    scored = []
    for one in candidates:
        score = _as_turn(one, context) if one.speaker else _as_prose(one, context)
        is_asked_for = one.id in signals.dated or one.id == signals.named.get(one.note)
        if score is not None or is_asked_for:
            asked = _PHRASE * (one.id in signals.quoted) + _DATE * closeness[one.day]
            scored.append(((score or 0) + asked + _standing(one, signals), one))
    scored.sort(key=lambda pair: (-pair[0], pair[1].id))
    best = {one.note: one.id for _, one in reversed(scored) if one.note in signals.named}
    return sorted(scored, key=lambda pair: pair[1].id != best.get(pair[1].note))


def _standing(one: Candidate, signals: Signals) -> float:
    """What a passage is worth for what it is, whatever it says."""
    as_record = _RECORD_ASKED_FOR if signals.about_talk else _RECORD + _RECORD_ASKS * one.asks
    return (
        _COPY * one.copy
        + _NOT_PROSE * (one.role != "prose")
        + _HIGHLIGHT * one.highlighted
        + _NAMED * (one.note in signals.named)
        + as_record * one.record
    )


class _Context:
    """What a passage draws from the others in its note."""

    def __init__(self, candidates: Sequence[Candidate], signals: Signals) -> None:
        self.signals = signals
        self._by_id = {one.id: one for one in candidates}
        self.strengths = {one.id: signals.strength(one.id) for one in candidates}
        self._best: dict[int, float] = {}
        for one in candidates:
            self._best[one.note] = max(self._best.get(one.note, 0), self.strengths[one.id])
        sources = (signals.words.get(one.id, 0) for one in candidates if not one.record)
        self.most_words = max(sources, default=0)

    def around(self, one: Candidate) -> tuple[float, float, float]:
        """The strength of its neighbours and of a question before it, and its note's lead."""
        if one.record and not self.signals.about_talk:  # or a reply would beat its own sources
            return 0, 0, 0
        neighbours = question = 0.0
        for step in _STEPS:
            if (other := self._by_id.get(one.id + step)) and other.note == one.note:
                neighbours += self.strengths[other.id]
                question += self.strengths[other.id] if step == -1 and other.asks else 0
        return neighbours, question, self._best[one.note] - self.strengths[one.id]


def _as_prose(one: Candidate, context: _Context) -> float | None:
    """Across languages only a name or a number can match, so the best such match gets extra.

    A caption or a byline is a little like everything, so its likeness is worth less.
    """
    neighbours, question, lead = context.around(one)
    if not (context.strengths[one.id] or question):
        return None
    words, meaning = context.signals.words.get(one.id, 0), context.signals.meaning.get(one.id, 0)
    of_best = min(1, words / (context.most_words or 1))
    scrap = one.in_long_note * max(0, 1 - one.size / _USUAL_BYTES) * max(0, 1 - words)
    own = 3.3 * words + 1.4 * of_best + 3.3 * meaning - 2.7 * scrap
    return own + 0.3 * neighbours + 1.5 * question + 0.3 * lead


def _as_turn(turn: Candidate, context: _Context) -> float | None:
    """Score a chat turn. People tell their own news, and seldom in a greeting or a question."""
    signals, (neighbours, question, lead) = context.signals, context.around(turn)
    if not (context.strengths[turn.id] or neighbours):
        return None
    own = 6.0 * signals.words.get(turn.id, 0) + 3.3 * signals.meaning.get(turn.id, 0)
    length = math.log(max(1, min(turn.size, _LONG_TURN)) / _USUAL_BYTES)
    manner = 1.8 * (turn.speaker in signals.speakers) - 0.5 * turn.asks + 1.1 * length
    return own + 0.65 * neighbours + 1.5 * question + 3.0 * lead + manner


def _closeness(day: int, spans: Sequence[DateRange]) -> float:
    """How well a day fits the dates asked for. Things get written down after they happen."""
    late = [day - span.last.toordinal() for span in spans if day >= span.first.toordinal()]
    days = min(late, default=math.inf)
    return 1 if days <= 0 else 0.8 if days <= 3 else 0.5 if days <= 10 else 0
