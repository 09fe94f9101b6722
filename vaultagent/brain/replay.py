"""Work that a crash cut short gets the replies that it has paid for again, without a call."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field
from pathlib import Path

from vaultagent.brain.model import Call, Model, Reply, Request
from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.core.errors import Cancelled, TryLater


@dataclass
class _Work:
    key: tuple[str, ...]
    answered: Counter[str] = field(default_factory=Counter)
    files: list[Path] = field(default_factory=list)


_WORK: ContextVar[_Work | None] = ContextVar("replayed", default=None)
_IS_APART: ContextVar[Callable[[], bool]] = ContextVar("replayed_apart", default=lambda: False)


@contextmanager
def of(*key: str) -> Iterator[None]:
    """The replies that this thread gets meanwhile are kept until the work has ended."""
    token = _WORK.set(work := _Work(key))
    try:
        yield
    except (TryLater, OSError, Cancelled, KeyboardInterrupt):
        work.files.clear()  # it will go on later
        raise
    finally:
        _WORK.reset(token)
        for file in work.files:
            file.unlink(missing_ok=True)


@contextmanager
def apart(holds: Callable[[], bool]) -> Iterator[None]:
    """A reply that was given while this `holds` is given again only while it does."""
    token = _IS_APART.set(holds)
    try:
        yield
    finally:
        _IS_APART.reset(token)


class Replaying:
    """A model whose replies are kept by their kind and turn, since prompts vary with the time."""

    def __init__(self, model: Model, folder: Path) -> None:
        self.name = model.name
        self._model = model
        self._folder = folder

    def complete(self, request: Request) -> Reply:
        if (work := _WORK.get()) is None:
            return self._model.complete(request)
        kind = repr((self.name, request.schema, request.tools, request.web_search))
        kind += " apart" if _IS_APART.get()() else ""
        file = self._folder / f"{digest(*work.key, kind, str(work.answered[kind] + 1))}.json"
        work.files.append(file)
        reply = self._kept_or_asked(request, file)
        work.answered[kind] += 1  # a call that failed takes no turn, so its second try is found
        return reply

    def _kept_or_asked(self, request: Request, file: Path) -> Reply:
        with suppress(TypeError, KeyError):
            kept = load_json(file)
            calls = tuple(Call(**call) for call in kept["calls"])
            return Reply(kept["text"], calls, blocks=tuple(kept["blocks"]))
        reply = self._model.complete(request)
        with suppress(OSError):
            save_json(file, asdict(reply))
        return reply
