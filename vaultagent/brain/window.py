"""A server's context window: found out, remembered, and never exceeded unnoticed.

Ollama drops the earlier messages of a prompt that is too long, then cuts what is left to the window
or to half of it, and answers as if it had read everything. Only its count of tokens shows this.
"""

import math
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

from vaultagent.brain import tokens
from vaultagent.brain.errors import BrainDown, TooLong, Unusable
from vaultagent.brain.model import Asked, Model, Reply, Request, Usage
from vaultagent.core.cache import load_json, save_json
from vaultagent.core.wording import Message

_SMALLEST, _USUAL = 2_048, 4_096
_CUTTING_SIZES = tuple(1 << power for power in range(11, 19))
_LARGEST_DOUBTED = 32_768
_ANSWER_SHARE = 4  # a quarter of the window is kept for the answer
_NEAR = 4  # the tokens that a cut keeps from the start
_TRUSTED_SECONDS = 3_600  # after which a longer prompt is tried, in case the owner has raised it
_DENSITY_STEP, _MOST_DENSITY = 0.25, 4.0
_LIGHTEST_USUAL, _DENSEST_USUAL = 0.75, 1.2  # tokens counted for each that is estimated
_LIGHTER, _DENSER = 0.85, 1.05  # how far one prompt is from the density that was measured
_ROUND = 1_000  # a window that an owner has typed
_PADDING_WORDS = 64


class Overflow(TooLong):
    """A prompt does not fit. `room` is the most that one may have, by `tokens.in_prompt`."""

    def __init__(self, window: int, room: int) -> None:
        super().__init__(Message("window.too_small", window=window))
        self.room = room


class WindowNamed(TooLong):
    """The server refused a prompt, and said how many tokens it takes."""

    def __init__(self, window: int) -> None:
        super().__init__(Message("window.too_small", window=window))
        self.window = window


@dataclass(frozen=True)
class Limited(Request):
    """A request whose prompt leaves only `spare` tokens for the answer and any thinking."""

    spare: int = 0


@dataclass(frozen=True)
class _Known:
    window: int = 0
    density: float = 1  # the model's tokens for each one that is estimated
    since: float = 0
    constant: int = 0  # a count that the server gives for any prompt
    measured: float = 0  # as density, in the last prompt that a check found whole, or a denser one


class Windowed:
    """A model that raises Overflow, without a call, for a prompt that is known not to fit."""

    def __init__(self, model: Model, file: Path, stated: Callable[[], int]) -> None:
        """`stated` gives the window if the owner or the server says what it is, and else 0."""
        self.name = model.name
        self._model = model
        self._file = file
        self._stated = stated
        self._most_read = 0
        self._largest = 0  # the estimate for the longest prompt that was read whole
        self._counts_vary = False
        try:
            self._known = _Known(**load_json(file))
        except TypeError:
            self._known = _Known()

    def complete(self, request: Request) -> Reply:
        known, size = self._present(), tokens.in_prompt(request)
        if known.window:
            if size > _room(known, request):
                raise Overflow(known.window, _room(known, request))
            spare = known.window - math.ceil(size * known.density)
            request = _limited(request, spare)
        try:
            reply = self._model.complete(request)
        except WindowNamed as refusal:
            if refusal.window == known.window:
                raise self._overflow(known, request) from None
            self._learn(replace(known, window=refusal.window))
            if known.window and refusal.window > known.window:
                raise self._overflow(self._known, request) from None
            return self.complete(request)  # it may have been only the answer that had no room
        except TooLong:
            raise
        except Unusable as failure:
            self._check(request, failure.usage, known)
            raise
        self._check(request, reply.usage, known)
        return reply

    def _present(self) -> _Known:
        fresh = 0 <= time.time() - self._known.since < _TRUSTED_SECONDS
        if (stated := self._stated()) and not (fresh and stated == self._known.window):
            self._learn(_Known(stated))
        return self._known if fresh or stated else _Known()

    def _learn(self, known: _Known) -> None:
        constant, measured = self._known.constant, self._known.measured
        self._keep(replace(known, since=time.time(), constant=constant, measured=measured))

    def _keep(self, known: _Known) -> None:
        self._known = known
        with suppress(OSError):
            save_json(self._file, asdict(self._known))

    def _check(self, request: Request, usage: Usage, before: _Known) -> None:
        """Raises Overflow if the server did not read all of the prompt."""
        known = self._present()  # Ollama states a window only once the model is loaded
        size, read = tokens.in_prompt(request), usage.read
        if known.window and known.window != before.window and size > known.window:
            raise self._overflow(known, request)
        if read == self._known.constant:
            return
        if self._in_doubt(request, read, known.window):
            window = known.window if self._stated() else _window_of(request, read)
            as_before = window == self._known.window and read < tokens.fewest_in(request)
            if (as_before and not known.window) or not self._reads_more(request, read):
                if (as_before and not self._stated()) or not self._always_counts(read, request):
                    raise self._overflow(replace(known, window=window), request)
                self._keep(replace(self._known, constant=read))
                return
        self._most_read, self._largest = max(self._most_read, read), max(self._largest, size)
        if size > _SMALLEST // 2 and 0 < self._known.measured < read / size:  # no cut raises it
            self._keep(replace(self._known, measured=read / size))
        if known.window and size > _SMALLEST // 2 and read > size * known.density:
            density = math.ceil(read / size / _DENSITY_STEP) * _DENSITY_STEP
            self._learn(replace(known, density=min(_MOST_DENSITY, density)))

    def _in_doubt(self, request: Request, read: int, window: int) -> bool:
        """Whether the count could be that of a prompt that was cut."""
        size = tokens.in_prompt(request)
        last_alone = replace(request, steps=request.steps[-1:])
        if read < min(_SMALLEST // 2, tokens.fewest_in(last_alone)) or not read:
            return False  # no cut leaves so little: the server counts nothing, or only what is new
        if max(read, _SMALLEST) < tokens.fewest_in(request):
            return True
        sizes = (window,) if window else _CUTTING_SIZES
        if 2 * size > read and any(_is_cut_to(one, read) for one in sizes):
            return True
        if window:
            return read > max(size, window - window // _ANSWER_SHARE)
        if read <= _SMALLEST // 2:
            return False
        is_round = size > read > _SMALLEST and min(read % _ROUND, -read % _ROUND) <= _NEAR
        is_new = size > self._largest
        lightest = self._known.measured * _LIGHTER or _LIGHTEST_USUAL
        densest = self._known.measured * _DENSER or _DENSEST_USUAL
        if is_round or (is_new and read < size * lightest and size > _SMALLEST):
            return True
        least, most = max(read, self._most_read), size * densest
        return any(least <= one < most for one in sizes if one <= _LARGEST_DOUBTED)

    def _reads_more(self, request: Request, read: int) -> bool:
        """Whether words added to the first message are counted, as they are unless it is cut."""
        first, *others = request.steps
        padded = Asked("a " * _PADDING_WORDS + (first.text if isinstance(first, Asked) else ""))
        # A new opening, so that no server leaves a cached prefix out of its count.
        system = f"{secrets.token_hex(3)}\n{request.system}"
        longer = replace(request, system=system, steps=(padded, *others))
        again, size = self._count(longer), tokens.in_prompt(longer)
        if again is None:
            again, size = read, tokens.in_prompt(request)
        elif again < max(read + _PADDING_WORDS // 3, tokens.fewest_in(request)):
            return False
        self._most_read = max(self._most_read, again)
        self._keep(replace(self._known, measured=again / size))
        return True

    def _always_counts(self, read: int, request: Request) -> bool:
        """Whether a prompt of a few words gets the same count, which then says nothing."""
        if not self._counts_vary:
            short = Request("Be brief.", (Asked("Hello"),), effort="low", seconds=request.seconds)
            self._counts_vary = self._count(short) != read
        return not self._counts_vary

    def _count(self, request: Request) -> int | None:
        """The server's count of the prompt, for an answer of one token. None if it is refused."""
        try:
            return self._model.complete(_limited(request, 1)).usage.read
        except TooLong:
            return None  # a server that refuses a long prompt does not cut one
        except Unusable as failure:
            return failure.usage.read
        except BrainDown as failure:
            if failure.message.values.get("status") != 400:
                raise
            return None  # hosted models that reason refuse an answer of one token

    def _overflow(self, known: _Known, request: Request) -> Overflow:
        """A prompt that seemed to fit and did not is denser than it was taken to be."""
        while _room(known, request) >= tokens.in_prompt(request) and known.density < _MOST_DENSITY:
            known = replace(known, density=known.density + _DENSITY_STEP)
        self._learn(known)
        return Overflow(known.window, _room(known, request))


def _room(known: _Known, request: Request) -> int:
    answer = min(request.tokens, known.window // _ANSWER_SHARE)
    return int((known.window - answer) / known.density)


def _is_cut_to(window: int, read: int) -> bool:
    return abs(read - window) <= _NEAR or 0 < read - window // 2 <= _NEAR


def _window_of(request: Request, read: int) -> int:
    """The likeliest window of a server that read only so much of this prompt."""
    if cut_to := [size for size in _CUTTING_SIZES if _is_cut_to(size, read)]:
        return cut_to[-1]
    if len(request.steps) == 1:
        return max(_SMALLEST, read)
    # Whole messages were dropped, so the count is only the least that the window can be.
    least = _USUAL if tokens.in_prompt(request) > _USUAL else _SMALLEST
    return next((size for size in _CUTTING_SIZES if size >= max(least, read)), read)


def _limited(request: Request, spare: int) -> Limited:
    values = {field.name: getattr(request, field.name) for field in fields(Request)}
    return Limited(**values, spare=spare)
