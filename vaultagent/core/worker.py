"""Background work: what the resident's loop asks of a worker, and what a worker hands back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar, Protocol, Self

from vaultagent.core.progress import Report
from vaultagent.core.wording import Language, Message

Json = dict[str, Any]
Tell = Callable[[Message], None]  # prints a line in the resident's terminal


@dataclass(frozen=True)
class Lane:
    """Threads for one kind of job, so that a slow kind blocks no other."""

    name: str
    width: int = 1  # how many of its jobs may run at once


@dataclass(frozen=True)
class Job:
    key: str  # while a job runs, no other with its key starts
    label: str  # names the job in the notice of its failure
    lane: Lane
    run: Callable[[Report], None]


@dataclass(frozen=True)
class Tick:
    """One round of the loop."""

    wait_for_quiet: bool  # leave a note that may still be typed in; false in `run --once`
    is_first: bool = False  # of this run
    jobs: Sequence[Job] = ()  # what the workers earlier in the list have due


@dataclass(frozen=True)
class Due:
    """All that a worker has to do now. A job that is no longer listed will not start."""

    jobs: Sequence[Job] = ()
    waits: Sequence[float | None] = ()  # the seconds until each further thing is due
    last_jobs: Sequence[Job] = ()  # `run --once` starts these when all else is done
    blocked_by: Message | None = None  # `run --once` ends with this as its error

    def __add__(self, other: "Due") -> "Due":
        return Due(
            [*self.jobs, *other.jobs],
            [*self.waits, *other.waits],
            [*self.last_jobs, *other.last_jobs],
            self.blocked_by or other.blocked_by,
        )


@dataclass(frozen=True)
class Notice:
    """Something that needs the owner, for Home.md, `status` and `doctor`."""

    text: str
    path: str = ""  # the file that it is about

    def __str__(self) -> str:
        return f"{self.path}: {self.text}" if self.path else self.text


def notices_of(
    language: Language, general: Iterable[Message | None], by_file: Mapping[str, Message]
) -> list[Notice]:
    found = [Notice(message.render(language)) for message in general if message]
    return found + [Notice(message.render(language), path) for path, message in by_file.items()]


@dataclass(frozen=True)
class SocketRequest:
    """What a command asks of the resident. The two may be of different releases."""

    ask: ClassVar[str]

    def to_json(self) -> Json:
        return {"ask": self.ask, **asdict(self)}

    @classmethod
    def from_json(cls, sent: Json) -> Self:
        return cls(**{one.name: sent[one.name] for one in fields(cls) if one.name in sent})


# A handler runs in its caller's thread. Its answer is never empty, which would mean "ask again".
Handlers = Mapping[type[SocketRequest], Callable[[Any], Json]]


class Worker(Protocol):
    """One kind of background work. A worker inherits this, and overrides what it needs."""

    def poll(self, tick: Tick) -> Due:
        """Say what is due. This runs in the loop's thread, so anything slow must be a job."""
        return Due()

    def notices(self, language: Language) -> list[Notice]:
        """What needs the owner. A command also asks this of a worker that it has never polled."""
        return []

    def handlers(self) -> Handlers:
        return {}

    def status(self) -> Json:
        """More keys for the answer to a status request."""
        return {}

    def listen(self) -> None:
        """Begin to take what comes from outside the vault. `run --once` does not call this."""
        return

    def close(self) -> None:
        """Release what the worker holds, before the vault's lock is released."""
        return
