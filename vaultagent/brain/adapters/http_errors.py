"""What an HTTP error from a model's server means."""

import re
from collections.abc import Mapping

from vaultagent.brain.errors import BrainDown, TooLong
from vaultagent.core import backoff
from vaultagent.core.errors import Failure
from vaultagent.core.wording import Message

_TOO_LONG = re.compile(r"(?i)too long|context (length|size|window|limit)|maximum context")
NO_STREAMS = re.compile(r"(?i)\bstream(ing)?\b")


def reason_in(body: object) -> str:
    match body:
        case [first, *_]:  # as Google wraps it
            return reason_in(first)
        case {"detail": [*faults]}:  # as a FastAPI server lists the fields that it refuses
            named = (one for one in faults if isinstance(one, dict))
            return "; ".join(f"{one.get('loc', '')} {one.get('msg', '')}" for one in named)
        case {"detail": str(detail), **others} if "error" not in others:
            return detail
    details = body.get("error", body) if isinstance(body, dict) else ""
    return str(details.get("message", "") if isinstance(details, dict) else details)


def failure_of(status: int, reason: str, headers: Mapping[str, str], api_key: str) -> Failure:
    if status == 413 or (status == 400 and _TOO_LONG.search(reason)):
        return TooLong(Message("brain.too_long"))
    if status in (401, 403):
        return BrainDown(Message("brain.bad_key", status=status))
    reason = reason.replace(api_key, "…") if api_key else reason
    message = Message("brain.status", status=status, reason=reason[:200] or "?")
    return BrainDown(message, wait_in(headers))


def wait_in(headers: Mapping[str, str]) -> float:
    """The seconds that the server asks for before another try, or 0."""
    if (milliseconds := headers.get("retry-after-ms", "")).isdecimal():
        return float(milliseconds) / 1000
    return backoff.retry_after(headers.get("retry-after", ""))
