"""A request that is too long for the model's window is made to fit, and what is lost is told."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from vaultagent.brain import tokens
from vaultagent.brain.errors import TooLong, Unusable
from vaultagent.brain.model import Asked, Model, Reply, Request, Results, Step, ToolSpec
from vaultagent.brain.prompts import abridged, prompt
from vaultagent.brain.shapes import closed
from vaultagent.brain.window import Overflow
from vaultagent.core import limits
from vaultagent.core.wording import Message
from vaultagent.mind.character.identity import is_shipped
from vaultagent.mind.turn.kit import Kit
from vaultagent.text.cut import share_of
from vaultagent.vault.markup.inert import link_or_name

# A tag is never cut, so that a stranger's words stay marked as such.
_TAG = re.compile(
    r"(</?(?:outside|situation|recalled|task|found|working_memory|episodes|knowledge|intentions)>)"
)
_HEADING = re.compile(r"(?m)^(?=## \d+\. )")
# Each piece may have so many units of characters. The largest unit with which all fits is used.
_MESSAGE, _IDENTITY, _RESULTS, _THREAD, _BACKGROUND, _OLD_RESULT = 16, 4, 4, 2, 1, 0.5
_LAST_ANSWER = 8
_WEIGHTS = {"<recalled>": _BACKGROUND, "<found>": 2, "<intentions>": _BACKGROUND}
_UNITS = range(60, limits.MESSAGE_CHARACTERS, 20)
_LEAST_BESIDE_WHOLE = 160
_LEAST_BESIDE_EVIDENCE = 160
_ROOM_PER_UNIT = 8  # tokens; so a long message or a tool's result keeps its part of the window
_LESS_EVIDENCE = 0.8
_TOOLS_SHARE = 0.35
_MORE_TOOLS = "get_tool"
_MOST_TRIES = 6
_NAMED = 4  # notes in a remark


class NoRoom(Unusable):
    """What may not be cut is itself too long."""


class Evidence(Protocol):
    """Passages that stand in the opening message of a request."""

    @property
    def text(self) -> str: ...

    def within(self, room: int) -> str:
        """The best of them in about so many characters, with none cut in its middle."""
        ...


@dataclass
class _LeftOut:
    notes: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)  # of those, the ones not shown at all
    asked: int = 0  # characters
    thread: bool = False
    results: bool = False


@dataclass
class Fitted:
    """The model, for one piece of work. The caller keeps its request whole, and each call gets as
    much of it as fits, so no tool has to be run again.
    """

    _model: Model
    _kit: Kit
    rules: str | None = None  # those of `Identity.prompt`, if that is what the system prompt is
    whole: str = ""  # the text that follows this tag is never cut
    # Gives what bears on the work from the identity notes that are cut.
    recall: Callable[[Sequence[str]], str] = lambda paths: ""
    evidence: Evidence | None = None  # gives way only after tools, identity and the old thread

    def __post_init__(self) -> None:
        self.name = self._model.name
        self._room = 0
        self._reason = Message("brain.out_of_steps")
        self._opening: Step | None = None
        self._recalled: str | None = None
        self._fetched: list[str] = []
        self._left_out = _LeftOut()
        self._all_evidence = self._evidence = self.evidence.text if self.evidence else ""

    def complete(self, request: Request) -> Reply:
        self._opening = self._opening or request.steps[-1]
        for _ in range(_MOST_TRIES):
            sent, left_out = self._fitted(request) if self._room else (request, _LeftOut())
            try:
                reply = self._model.complete(sent)
            except TooLong as error:
                if not isinstance(error, Overflow) and request.steps[0] is not self._opening:
                    raise  # with no window to go by, the caller first drops the earlier turns
                size, self._reason = tokens.in_prompt(sent), error.message
                self._room = min(error.room, size - 1) if isinstance(error, Overflow) else size // 2
                continue
            wanted = [call.arguments for call in reply.calls if call.name == _MORE_TOOLS]
            if not wanted or sent.tools == request.tools:
                self._left_out = left_out
                return reply
            self._fetched += [str(one.get("name")) for one in wanted if isinstance(one, dict)]
        raise NoRoom(self._reason)

    def remarks(self, asked: str = "overlong.material") -> list[str]:
        """What the last answer was given without. `asked` is the key that names the main text."""
        lost = self._left_out
        told = [self._kit.say(asked, count=lost.asked)] if lost.asked else []
        # A note that is as it was shipped gives way to evidence without a word.
        notes = self._kit.identity.notes() if lost.notes and self._all_evidence else []
        stock = {one.path for one in notes if all(map(is_shipped, one.body.split("\n")))}
        unseen = [path for path in lost.unseen if path not in stock]
        cut = [path for path in lost.notes if path not in (*lost.unseen, *stock)]
        for key, paths in (("overlong.small_model", cut), ("overlong.unseen", unseen)):
            if paths:
                more = f" (+{len(paths) - _NAMED})" if paths[_NAMED:] else ""
                links = ", ".join(map(link_or_name, paths[:_NAMED])) + more
                told.append(self._kit.say(key, links=links))
        if lost.thread:
            told.append(self._kit.say("overlong.thread"))
        if lost.results:
            told.append(self._kit.say("overlong.results"))
        return told

    def _fitted(self, request: Request) -> tuple[Request, _LeftOut]:
        if tokens.in_tools(request) > self._room * _TOOLS_SHARE or self._is_crowded(request):
            request = replace(request, tools=self._fewer(request.tools))
        unit = self._unit(request)
        if self._recalled is None and (notes := self._shrunk(request, unit)[1].notes):
            self._recalled = self.recall(notes)
            unit = self._unit(request)
        return self._shrunk(request, unit)

    def _is_crowded(self, request: Request) -> bool:
        """Whether the evidence is too much, with all else as short as is of any use."""
        if not self._evidence or self._opening is None:
            return False
        fair = self._room // _ROOM_PER_UNIT
        if not any(isinstance(step, Results) for step in request.steps):
            opening = self._opening.text if isinstance(self._opening, Asked) else ""
            fair = min(fair, (len(opening) - len(self._all_evidence)) // _MESSAGE + 20)
        least = max(_LEAST_BESIDE_EVIDENCE, fair)
        return tokens.in_prompt(self._shrunk(request, least)[0]) > self._room

    def _unit(self, request: Request) -> int:
        def size(unit: int) -> int:
            return tokens.in_prompt(self._shrunk(request, unit)[0])

        room = len(self._evidence)
        while self.evidence and self._is_crowded(request):
            room = int(min(room, len(self._evidence)) * _LESS_EVIDENCE)
            self._evidence = self.evidence.within(room) if room > _UNITS[0] else ""
        fitting = bisect_right(_UNITS, self._room, key=size)
        if not fitting or (self.whole and _UNITS[fitting - 1] < _LEAST_BESIDE_WHOLE):
            raise NoRoom(self._reason)
        return _UNITS[fitting - 1]

    def _fewer(self, tools: tuple[ToolSpec, ...]) -> tuple[ToolSpec, ...]:
        """The commonest tools, and one that fetches any other."""
        kept = [one for one in tools if one.essential or one.name in self._fetched[-2:]]
        if not (others := [one.name for one in tools if one not in kept]):
            return tools
        names = closed(name={"type": "string", "enum": others})
        return (*kept, ToolSpec(_MORE_TOOLS, prompt("get_tool", "en"), names))

    def _shrunk(self, request: Request, unit: int) -> tuple[Request, _LeftOut]:
        lost, system = _LeftOut(), request.system
        if self.rules is not None:
            room = min(limits.IDENTITY_CHARACTERS, unit * _IDENTITY)
            if self._all_evidence and self._kit.identity.left_out(room):
                # In few sizes, so that a server finds the same start in its cache at the next turn.
                room = 1 << (room.bit_length() - 1)
            system = self._kit.identity.prompt(self.rules, room)
            lost.notes = list(self._kit.identity.left_out(room))
            lost.unseen = self._kit.identity.unseen(room)
        at = next(at for at, step in enumerate(request.steps) if step is self._opening)
        steps = self._thread(request.steps[:at], unit, lost)
        for step in request.steps[at:]:
            if isinstance(step, Results):
                weight = _RESULTS if step is request.steps[-1] else _OLD_RESULT
                steps.append(self._results(step, int(unit * weight), lost))
            elif isinstance(step, Asked) and step is self._opening:
                steps.append(Asked(self._opened(step.text, unit, lost)))
            else:
                steps.append(step)
        return replace(request, system=system, steps=tuple(steps)), lost

    def _thread(self, earlier: Sequence[Step], unit: int, lost: _LeftOut) -> list[Step]:
        """The latest exchanges that fit. The very last is kept even if it must be cut."""
        said = [step for step in earlier if isinstance(step, Asked | Reply)]
        room, most = unit * _THREAD, {Asked: unit * _THREAD // 2, Reply: unit * _LAST_ANSWER}
        last = [replace(step, text=self._cut(step.text, most[type(step)])) for step in said[-2:]]
        lost.thread = last[:1] != said[-2:-1]
        kept: list[Step] = [*last]
        room -= sum(len(step.text) for step in last)
        for end in range(len(said) - 2, 1, -2):
            if (room := room - sum(len(step.text) for step in said[end - 2 : end])) < 0:
                break
            kept[:0] = said[end - 2 : end]
        return kept

    def _results(self, step: Results, room: int, lost: _LeftOut) -> Results:
        share = share_of([len(one.text) for one in step.results], room)
        cut = Results(tuple(replace(one, text=self._cut(one.text, share)) for one in step.results))
        lost.results |= cut != step
        return cut

    def _opened(self, text: str, unit: int, lost: _LeftOut) -> str:
        text = f"{self._recalled or ''}{text}"
        around = text.split(self._all_evidence, 1) if self._all_evidence else [text]
        return self._evidence.join(self._asked(part, unit, lost) for part in around)

    def _asked(self, text: str, unit: int, lost: _LeftOut) -> str:
        pieces = _TAG.split(text)
        around = ""  # the outermost tag that is open
        for at in range(0, len(pieces), 2):
            tag = pieces[at - 1] if at else "</>"
            if not around and not tag.startswith("</"):
                around = tag
            elif tag.replace("/", "") == around:
                around = ""
            most = unit * _WEIGHTS.get(around, _MESSAGE)
            if tag in (self.whole, "<situation>") or len(pieces[at]) <= most:
                continue
            if around in _WEIGHTS:  # the best comes first
                pieces[at] = f"{pieces[at][:most]}…\n"
                continue
            lost.asked += len(pieces[at]) - most
            sections = _HEADING.split(pieces[at], maxsplit=8)
            share = share_of([len(one) for one in sections], most)
            pieces[at] = "".join(abridged(one, share, self._kit.language) for one in sections)
        return "".join(pieces)

    def _cut(self, text: str, most: int) -> str:
        pieces = _TAG.split(text)
        share = share_of([len(piece) for piece in pieces[::2]], most)
        cut = (abridged(piece, share, self._kit.language) for piece in pieces[::2])
        pieces[::2] = [min(pair, key=len) for pair in zip(pieces[::2], cut, strict=True)]
        return "".join(pieces)
