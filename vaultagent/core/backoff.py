"""How long to wait before trying again."""

from collections.abc import Sequence
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from vaultagent.core.errors import TryLater

LADDER = (10, 60, 300, 1_800, 7_200, 21_600, 43_200)  # seconds, for work that is kept in a note


def doubled(first: float, longest: float, times: int) -> float:
    """The wait after `times` doublings of the first."""
    return min(longest, first * 2.0 ** min(times, 30))


def next_rest(last: float, first: float, longest: float) -> float:
    """The wait that follows `last`, which is 0 before any failure."""
    return min(longest, max(first, 2 * last))


def retry_after(header: str) -> float:
    """The seconds that a Retry-After header asks for, by number or by date, or else 0."""
    if header.strip().isdecimal():
        return float(header)
    try:
        return max(0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError, OverflowError):
        return 0


def can_pass(error: BaseException) -> bool:
    return isinstance(error, TryLater | OSError)


def on_ladder(
    error: BaseException, attempt: int, ladder: Sequence[int], longest: float
) -> float | None:
    """Seconds until the next attempt, or what the error asks if that is more. None to give up."""
    if not can_pass(error) or attempt > len(ladder):
        return None
    return min(longest, max(ladder[max(0, attempt - 1)], getattr(error, "wait", 0)))
