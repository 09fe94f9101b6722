"""Tell a monitor that the agent is alive."""

from vaultagent.core.wording import Message

_SECONDS = 10


def ping(url: str) -> Message | None:
    """Request the URL. Returns what went wrong, if anything, without the URL, which is secret."""
    import httpx2

    try:
        with httpx2.stream("GET", url, timeout=_SECONDS, follow_redirects=True) as answer:
            reason = "" if answer.is_success else f"HTTP {answer.status_code}"
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        reason = type(error).__name__
    return Message("problem.ping", reason=reason) if reason else None
