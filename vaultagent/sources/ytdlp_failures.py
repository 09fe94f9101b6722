"""Why yt-dlp has no video, in terms of what the owner can do. For child processes only."""

import re
from typing import Any

import yt_dlp
from yt_dlp.networking.exceptions import CertificateVerifyError, HTTPError, TransportError

from vaultagent.core.errors import Failure, NeedsOwner, TryLater
from vaultagent.core.wording import Message
from vaultagent.engines.container import check_length
from vaultagent.sources.media_links import refuse_collections
from vaultagent.sources.recording import NoMedia
from vaultagent.web.fetch import status_failure

_LIVE_WAIT_SECONDS = 3600
_NEEDS_LOGIN = re.compile(
    r"sign in|log ?in|private video|is private|members[- ]only|--cookies|age[- ]restrict|password",
    re.IGNORECASE,
)
_NOT_YET = re.compile(r"live event will begin|premieres? (in|will)|not currently live", re.I)


def check_ready(info: dict[str, Any]) -> None:
    if info.get("is_live") or info.get("live_status") in ("is_live", "is_upcoming", "post_live"):
        raise TryLater(Message("media.live"), _LIVE_WAIT_SECONDS)
    check_length(info.get("duration") or 0)


def failure_of(error: BaseException) -> Failure:
    causes = _causes(error)
    text = re.sub(r"^ERROR: (\[[^\]]+\] )?(\S+: )?", "", str(error)).partition("\n")[0]
    reason = re.split(r"; please report| \(caused by| Use --| See  ?http", text)[0][:200]
    if "unsupported url" in text.lower():
        refuse_collections(text.rpartition(" ")[2])  # a short link may have led to one
        return NoMedia(Message("media.none"))
    if _NOT_YET.search(text):
        return TryLater(Message("media.live"), _LIVE_WAIT_SECONDS)
    if _NEEDS_LOGIN.search(reason) or "--cookies" in text:
        return NeedsOwner(Message("media.login", reason=reason))
    if any(isinstance(cause, CertificateVerifyError) for cause in causes):
        return NeedsOwner(Message("media.failed", reason=reason))
    for cause in causes:
        if isinstance(cause, HTTPError):
            return status_failure(cause.status, cause.response.headers.get("Retry-After", ""))
    if status := re.search(r"HTTP Error (\d{3})", text):
        return status_failure(int(status[1]))
    interrupted = TransportError | OSError | yt_dlp.utils.ContentTooShortError
    if any(isinstance(cause, interrupted) for cause in causes) or "Giving up after" in text:
        return TryLater(Message("media.interrupted", reason=reason))
    return NoMedia(Message("media.failed", reason=reason))


def _causes(error: BaseException | None) -> list[BaseException]:
    causes: list[BaseException] = []
    while isinstance(error, BaseException) and error not in causes:
        causes.append(error)
        wrapped = (getattr(error, "exc_info", None) or (None, None))[1]
        error = getattr(error, "cause", None) or wrapped or error.__context__
    return causes
