"""When the owner wants no message that they did not ask for."""

from datetime import datetime

from vaultagent.core.settings import Settings
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import STATE
from vaultagent.vault.owner_time import OwnerTime
from vaultagent.vault.writer import Writer

_UNTIL = "agent_quiet_until"


def in_quiet_hours(settings: Settings, wall: datetime) -> bool:
    if settings.quiet_hours == "none":
        return False
    (start, end), now = settings.quiet_hours.split("-"), f"{wall:%H:%M}"
    return start <= now < end if start <= end else now >= start or now < end


def asked_until(vault: Vault, owner_time: OwnerTime) -> datetime | None:
    """The end of the quiet that the owner asked for, while it lasts."""
    until = owner_time.read(state.get(_UNTIL)) if (state := vault.read(STATE)) else None
    return until if until and until > owner_time.now() else None


def ask_until(writer: Writer, stored: str, job: str) -> None:
    writer.set_properties(STATE, {_UNTIL: stored or None}, job)
