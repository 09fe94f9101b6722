"""Errors, sorted by what puts them right."""

from vaultagent.core.wording import Message

_DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")


class Failure(Exception):
    """Something went wrong for a reason that can be told to the owner in one line."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        return self.message.render("en")


class NeedsOwner(Failure):
    """Trying again changes nothing until the owner acts."""


class TryLater(Failure):
    """Time may put it right. `wait` is the delay that the other side asked for, in seconds."""

    def __init__(self, message: Message, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class Cancelled(Exception):
    """The work is no longer wanted: the agent is stopping, or the owner withdrew it."""


def explain(error: BaseException) -> Message:
    """The one-line reason for any error that reaches a job or thread boundary."""
    if isinstance(error, Failure):
        return error.message
    if isinstance(error, OSError) and error.strerror:
        where = f" ({error.filename})" if error.filename else ""
        return Message("error.system", reason=f"{error.strerror}{where}")
    if getattr(error, "sqlite_errorname", "").startswith(_DISK_FAULTS):
        return Message("error.system", reason=str(error))
    detail = " ".join(f"{type(error).__name__}: {error}".split())
    return Message("error.unexpected", reason=detail[:300])
