"""What the vault holds for a task, found by code and sized to the model's window."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from vaultagent.brain import tokens
from vaultagent.brain.errors import TooLong
from vaultagent.brain.model import Model, Reply, Request
from vaultagent.brain.window import Overflow
from vaultagent.core.in_turns import in_turns
from vaultagent.mind.tasks.subject import subject_of
from vaultagent.mind.turn import named_notes
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.long_queries import found_for
from vaultagent.mind.turn.named_notes import Loaded, Named
from vaultagent.mind.turn.reading import excerpt, parts
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.filters import Filters
from vaultagent.search.finder import Hit
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import up_to_each_stop
from vaultagent.vault.layout import CONVERSATIONS, IDENTITY, TASKS
from vaultagent.vault.note import LINK

Answer = TypeVar("Answer")

ROOM = 80_000  # characters

_HITS, _HITS_BESIDE_NOTES, _MOST_HITS = 10, 4, 40
_PASSAGES_SHARE = 0.2  # of the room, beside named notes that could fill it
_AROUND_A_HIT = 70  # characters, beside its path and its heading
_ECHO = 40  # characters of a request, by which a record of it is known
_LEAST_SHARE = 0.5  # of a small window, that the evidence keeps whatever else must be cut
_MARGIN = 0.92
_MOST_TRIES = 5


@dataclass(frozen=True)
class TaskEvidence:
    about: str  # the owner's request
    named: Named
    hits: tuple[Hit, ...] = ()  # the best first

    @classmethod
    def of(
        cls, kit: Kit, about: str, named: Named, *, without: Sequence[str] = ()
    ) -> "TaskEvidence":
        """The notes that a request names, and the passages of others that are near its subject."""
        evidence = cls(about, named)
        found = evidence.search(kit, subject_of(about), without)
        return replace(evidence, hits=tuple(found))

    def search(self, kit: Kit, query: str, without: Sequence[str] = ()) -> list[Hit]:
        loaded = (note.path for note in self.named.notes)
        repeating = (IDENTITY, TASKS, CONVERSATIONS, kit.vault.processed)
        filters = Filters(without=(*repeating, *loaded, *without))
        limit = _HITS_BESIDE_NOTES if self.named.notes else _HITS
        hits = found_for(query, partial(kit.recall.find, filters=filters, limit=limit))
        echo = self.about.rpartition("\n\n")[2][:_ECHO]
        return [hit for hit in hits if hit.near and not (len(echo) == _ECHO and echo in hit.text)]

    def with_first(self, *rankings: Sequence[Hit]) -> "TaskEvidence":
        """With more passages. The best of each ranking comes before any second."""
        hits: dict[tuple[str, int], Hit] = {}
        for hit in in_turns(*rankings, self.hits):
            hits.setdefault((hit.path, hit.line_start), hit)
        return replace(self, hits=tuple(hits.values())[:_MOST_HITS])

    def with_cited(self, kit: Kit, text: str) -> "TaskEvidence":
        """With the blocks that a text cites, ahead of all else. A named note keeps them if cut."""
        named = {note.path for note in self.named.notes}
        anchors, hits = [], []
        for name, mark in list(dict.fromkeys(LINK.findall(text)))[:_MOST_HITS]:
            if not mark or not (path := kit.notes.resolve(name)):
                continue
            if path in named:
                anchors.append((path, f"^{mark}"))
            elif note := kit.notes.peek(path):
                cited = parts.section(parts.blocks_of(note), f"^{mark}")
                hits += [excerpt.as_hit(note, block) for block in cited[:1]]
        places = {(hit.path, hit.line_start) for hit in hits}
        hits += [hit for hit in self.hits if (hit.path, hit.line_start) not in places]
        linked = replace(self.named, anchors=(*self.named.anchors, *anchors))
        return TaskEvidence(self.about, linked, tuple(hits[:_MOST_HITS]))

    def shown(self, turn: Turn, room: int) -> Loaded:
        every = _without_repeats(self.hits)
        kept = _fitting(every, int(room * _PASSAGES_SHARE))
        loaded = named_notes.shown(turn, self.named, self.about, room - sum(map(_size, kept)))
        hits = _fitting(every, room - len(loaded.text))
        turn.kit.recall.used(hits)
        passages = [turn.kit.prompt("task_passages"), *map(turn.shown, hits)] if hits else []
        return replace(loaded, text="\n\n".join(filter(None, [loaded.text, *passages])))


def cited_without_block(kit: Kit, text: str) -> list[str]:
    names = dict.fromkeys(name for name, mark in LINK.findall(text) if not mark)
    return list(filter(None, map(kit.notes.resolve, list(names)[:_MOST_HITS])))


def sized(
    turn: Turn,
    model: Model,
    evidence: TaskEvidence,
    ask: Callable[[Model, Loaded], Answer],
    room: int = ROOM,
    least_share: float = _LEAST_SHARE,
) -> Answer:
    """`ask` with as much evidence as the model takes.

    Evidence that is too long is chosen again for less room, since a cut through its middle
    would lose the best passages as readily as the worst.
    """
    for _ in range(_MOST_TRIES):
        loaded = evidence.shown(turn, room)
        try:
            return ask(_FirstCall(model, loaded.text, least_share), loaded)
        except _TooMuchEvidence as refusal:
            room = min(refusal.room, int(room * _MARGIN))
    return ask(model, evidence.shown(turn, room))


class _TooMuchEvidence(Exception):
    def __init__(self, room: int) -> None:
        super().__init__(room)
        self.room = room


class _FirstCall:
    """A model whose first call, if too long, says how many characters of evidence would fit."""

    def __init__(self, model: Model, evidence: str, least_share: float) -> None:
        self.name = model.name
        self._model = model
        self._evidence = evidence
        self._least_share = least_share

    def complete(self, request: Request) -> Reply:
        evidence, self._evidence = self._evidence, ""
        try:
            return self._model.complete(request)
        except TooLong as error:
            size, own = tokens.in_prompt(request), tokens.in_text(evidence)
            most = error.room if isinstance(error, Overflow) else size // 2
            allowed = max(most - (size - own), most * self._least_share, 0)
            if allowed >= own:
                raise
            raise _TooMuchEvidence(int(len(evidence) * _MARGIN * allowed / own)) from error


def _without_repeats(hits: Sequence[Hit]) -> list[Hit]:
    """A summary or a key point is often made of sentences of paragraphs that were found too."""
    words = {hit: without_markup(hit.text) for hit in hits}
    for hit in sorted(words, key=lambda hit: len(words[hit])):
        others = " ".join(
            text for one, text in words.items() if one != hit and one.path == hit.path
        )
        if all(one.strip() in others for one in up_to_each_stop(words[hit])):
            del words[hit]
    return list(words)


def _size(hit: Hit) -> int:
    return len(hit.text) + len(hit.path) + len(hit.heading) + _AROUND_A_HIT


def _fitting(hits: Iterable[Hit], room: int) -> list[Hit]:
    kept = []
    for hit in hits:
        if _size(hit) <= room:
            kept.append(hit)
            room -= _size(hit)
    return kept
