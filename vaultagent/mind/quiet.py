"""When the owner wants no message that they did not ask for."""

from datetime import datetime

from vaultagent.core.settings import Settings
from vaultagent.mind.calendar import Calendar
from vaultagent.vault.files import STATE, Vault
from vaultagent.vault.writer import Writer

_UNTIL = "agent_quiet_until"


def in_quiet_hours(settings: Settings, wall: datetime) -> bool:
    if settings.quiet_hours == "none":
        return False
    (start, end), now = settings.quiet_hours.split("-"), f"{wall:%H:%M}"
    return start <= now < end if start <= end else now >= start or now < end


def asked_until(vault: Vault, calendar: Calendar) -> datetime | None:
    """The end of the quiet that the owner asked for, while it lasts."""
    until = calendar.read(state.get(_UNTIL)) if (state := vault.read(STATE)) else None
    return until if until and until > calendar.now() else None


def ask_until(writer: Writer, stored: str, job: str) -> None:
    writer.set_properties(STATE, {_UNTIL: stored or None}, job)
