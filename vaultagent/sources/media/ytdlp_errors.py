"""Why yt-dlp has no video, in terms of what the owner can do. For child processes only."""

import re
from typing import Any

import yt_dlp
from yt_dlp.networking.exceptions import CertificateVerifyError, HTTPError, TransportError

from vaultagent.core.errors import Failure, NeedsOwner, TryLater
from vaultagent.core.wording import Message
from vaultagent.engines.container import check_length
from vaultagent.sources.media.recording import NoMedia
from vaultagent.sources.sites.known import is_media_site, refuse_collections
from vaultagent.web.fetch import status_failure

_LIVE_WAIT_SECONDS = 3600
_LIMIT_WAIT_SECONDS = 3600  # as long as YouTube's limit lasts, by yt-dlp's account
_PROCESSING_WAIT_SECONDS = 1800
_HICCUP_WAIT_SECONDS = 300
_UNIT_SECONDS = {"minute": 60, "hour": 3600, "day": 86_400}
_NEEDS_LOGIN = re.compile(
    r"sign in|log ?in|private video|is private|members[- ]only|--cookies|age[- ]restrict|password",
    re.IGNORECASE,
)
_NOT_YET = re.compile(r"live event will begin|premieres? (in|will)|not currently live", re.I)
_STARTS_IN = re.compile(r"in (\d+) (minute|hour|day)")
_LIMITED = re.compile(r"try again later|rate[- ]?limit|captcha|\bIP\b.* blocked", re.I)
_PROCESSING = re.compile(
    r"processing this video|(being|still) process|check back later|live event has ended", re.I
)
# YouTube and TikTok now and then send an empty page or a challenge. So does a changed site.
_HICCUP = re.compile(
    r"\[(youtube|tiktok)\] .*(unable to (extract|solve)|unexpected response|incomplete .*data"
    r"|failed to (parse json|extract any player)|needs to be reloaded|something went wrong"
    r"|status code (0|-1)\b)",
    re.IGNORECASE,
)
_OF_A_DOWNLOAD = re.compile(r"unable to download video data|fragment \d+ not found|\[download\]")
_CUT_SHORT = re.compile(
    r"Giving up after|file is empty|Did not get any data|fragment \d+ not found"
)


def check_ready(info: dict[str, Any]) -> None:
    if info.get("is_live") or info.get("live_status") in ("is_live", "is_upcoming", "post_live"):
        raise TryLater(Message("media.live"), _LIVE_WAIT_SECONDS)
    check_length(info.get("duration") or 0)


def failure_of(error: BaseException) -> Failure:
    text = re.sub(r"^ERROR: (\[[^\]]+\] )?(\S+: )?", "", str(error)).partition("\n")[0]
    advice = r"; please report| \(caused by| Use --| See  ?http| It is recommended"
    reason = re.split(advice, text)[0][:200]
    if "unsupported url" in text.lower():
        url = text.rpartition(" ")[2]
        refuse_collections(url)  # a short link may have led to one
        if not is_media_site(url):
            return NoMedia(Message("media.none"))
        return NoMedia(Message("media.failed", reason=reason))
    if _NOT_YET.search(text):
        starts = _STARTS_IN.search(text)
        wait = int(starts[1]) * _UNIT_SECONDS[starts[2]] if starts else _LIVE_WAIT_SECONDS
        return TryLater(Message("media.live"), wait)
    if "not a bot" in reason:
        return NeedsOwner(Message("media.bot", reason=reason))
    if _NEEDS_LOGIN.search(reason) or "--cookies" in text:
        return NeedsOwner(Message("media.login", reason=reason))
    if failure := _network_failure(error, reason):
        return failure
    if _LIMITED.search(reason):
        return TryLater(Message("media.limited", reason=reason), _LIMIT_WAIT_SECONDS)
    if _PROCESSING.search(reason):
        return TryLater(Message("media.processing"), _PROCESSING_WAIT_SECONDS)
    if _HICCUP.search(str(error)):
        return TryLater(Message("media.refused", reason=reason), _HICCUP_WAIT_SECONDS)
    return NoMedia(Message("media.failed", reason=reason))


def is_of_one_format(error: BaseException) -> bool:
    """Whether another format of the same video may still be had."""
    return _status_of(error)[0] in (403, 404, 410) or "format is DRM protected" in str(error)


def _network_failure(error: BaseException, reason: str) -> Failure | None:
    causes = _causes(error)
    if any(isinstance(cause, CertificateVerifyError) for cause in causes):
        return NeedsOwner(Message("media.failed", reason=reason))
    status, retry_after = _status_of(error)
    if status == 403 and _OF_A_DOWNLOAD.search(str(error)):  # a new try gets a new address
        return TryLater(Message("media.refused", reason=reason), _HICCUP_WAIT_SECONDS)
    if status:
        failure = status_failure(status, retry_after)
        if not isinstance(failure, TryLater):
            return NeedsOwner(Message("media.failed", reason=reason))
        if status == 429 and not failure.wait:
            return TryLater(failure.message, _LIMIT_WAIT_SECONDS)
        return failure
    interrupted = TransportError | OSError | yt_dlp.utils.ContentTooShortError
    if any(isinstance(cause, interrupted) for cause in causes) or _CUT_SHORT.search(str(error)):
        return TryLater(Message("media.interrupted", reason=reason))
    return None


def _status_of(error: BaseException) -> tuple[int, str]:
    """The HTTP status, or 0, and the answer's Retry-After."""
    for cause in _causes(error):
        if isinstance(cause, HTTPError):
            return cause.status, cause.response.headers.get("Retry-After", "")
    status = re.search(r"HTTP Error (\d{3})", str(error))
    return int(status[1]) if status else 0, ""


def _causes(error: BaseException | None) -> list[BaseException]:
    causes: list[BaseException] = []
    while isinstance(error, BaseException) and error not in causes:
        causes.append(error)
        wrapped = (getattr(error, "exc_info", None) or (None, None))[1]
        error = getattr(error, "cause", None) or wrapped or error.__context__
    return causes
