"""A model and its tools, within a number of steps and a time."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from vaultagent.brain.errors import Garbled, TooLong, Unusable
from vaultagent.brain.model import Asked, Call, Model, Reply, Request, Result, Results
from vaultagent.core.wording import Message

Answer = TypeVar("Answer")

_CALLS_PER_STEP = 8
# Sent again unchanged, a request that was met with silence would be met with it again.
_PROMPTING = (Reply("…"), Asked("Now give your answer in words, in the same language as before."))


@dataclass
class Allowance:
    """The steps and the time that are left, shared by all the calls of one turn."""

    steps: int
    until: float  # by time.monotonic
    silence: float  # the longest in any one call

    @classmethod
    def of(cls, steps: int, seconds: float) -> "Allowance":
        return cls(steps, time.monotonic() + seconds, seconds)

    @property
    def seconds(self) -> float:
        return self.until - time.monotonic()


def converse(
    model: Model,
    request: Request,
    run: Callable[[Call], Result],
    allowance: Allowance,
    wants_words: Callable[[], bool] = lambda: True,
) -> tuple[str, Request]:
    """All that the model said, with its calls and after them, and the request with all the steps.

    Every call gets a result, a failed one too. When the steps or the time run out, a last step
    offers no tool, so that it answers. A model may end in silence: if the caller then
    `wants_words`, it is prompted once, and after tools the text can be empty all the same.
    """
    own = len(request.steps) - 1  # what stands before this is earlier turns
    said: list[str] = []
    used_tools = prompted = False
    while allowance.steps > 0:
        allowance.steps -= 1
        may_call = allowance.steps > 0 and allowance.seconds > 0
        now = replace(request, may_call=may_call, seconds=allowance.silence)
        try:
            reply = with_second_try(model.complete, now)
        except TooLong:
            if not own:
                raise
            request, own = replace(request, steps=request.steps[own:]), 0
            continue
        if words := reply.text.strip():
            said = [*(one for one in said if not _repeats(words, one)), words]
        if reply.calls:
            if not may_call:
                break
            request = replace(request, steps=(*request.steps, reply, _results(reply, run)))
            used_tools = True
            continue
        if not words and wants_words():
            if may_call and not prompted:
                request, prompted = replace(request, steps=(*request.steps, *_PROMPTING)), True
                continue
            if not used_tools:
                raise Garbled(Message("brain.garbled"))
        text = "\n\n".join(said)
        return text, replace(request, steps=(*request.steps, Reply(text or "…")))
    raise Unusable(Message("brain.out_of_steps" if allowance.seconds > 0 else "brain.out_of_time"))


def again(model: Model, request: Request, correction: str, seconds: float) -> str:
    """One more answer to the same conversation, with no tool."""
    steps = (*request.steps, Asked(correction))
    asked = replace(request, steps=steps, may_call=False, seconds=seconds)
    return with_second_try(model.complete, asked).text.strip()


def worded(model: Model, request: Request) -> str:
    """An answer in words. One that is empty or cut short is asked for once more."""

    def attempt(asked: Request) -> str:
        if text := model.complete(asked).text.strip():
            return text
        raise Garbled(Message("brain.garbled"))

    return with_second_try(attempt, request)


def with_second_try(attempt: Callable[[Request], Answer], request: Request) -> Answer:
    """An attempt that raises Garbled is made once more, with more room."""
    try:
        return attempt(request)
    except Garbled:
        return attempt(request.roomier())


def _results(reply: Reply, run: Callable[[Call], Result]) -> Results:
    results = (
        run(call) if at < _CALLS_PER_STEP else Result(call, "Too many calls at once.", True)
        for at, call in enumerate(reply.calls)
    )
    return Results(tuple(results))


def _repeats(words: str, earlier: str) -> bool:
    return f" {' '.join(earlier.split())} " in f" {' '.join(words.split())} "
