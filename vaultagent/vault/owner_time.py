"""The owner's time: the wall clock in their zone, and moments in UTC."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from vaultagent.core.clock import Clock
from vaultagent.core.wording import Language, say
from vaultagent.vault.places import Places

_OLDEST_MESSAGE = timedelta(days=365)  # an older date comes from a wrong clock or a copied file
_OLDEST_FILED = timedelta(days=2)


class OwnerTime:
    """A zone is named as in Europe/Madrid. With none, it is the setting's, or else the system's."""

    def __init__(self, clock: Clock, vault: Places) -> None:
        self._clock = clock
        self._vault = vault

    def now(self) -> datetime:
        return self._clock.moment()

    def sent(self, stated: datetime | None) -> datetime:
        """When a message was sent: the time that came with it, if that can be believed."""
        now = self.now()
        return stated if stated and now - _OLDEST_MESSAGE < stated < now else now

    def filed(self, sent: datetime) -> datetime:
        """A message's place in the conversation, of which only the last days are read back."""
        return sent if timedelta(0) <= self.now() - sent < _OLDEST_FILED else self.now()

    def written(self, path: str) -> datetime:
        """When a file of the vault was last saved, if that can be believed."""
        stamp = self._vault.stamp(path)
        return self.sent(datetime.fromtimestamp(stamp.mtime_ns / 1e9, UTC) if stamp else None)

    def zoned(self) -> datetime:
        return self.now().astimezone(self._zone(""))

    def wall(self, moment: datetime | None = None, zone: str = "") -> datetime:
        return (moment or self.now()).astimezone(self._zone(zone)).replace(tzinfo=None)

    def today(self) -> date:
        return self.wall().date()

    def last_days(self, count: int) -> list[date]:
        """Today, and then each day before it."""
        today = self.today()
        return [today - timedelta(back) for back in range(count)]

    def moment(self, wall: datetime, zone: str = "") -> datetime:
        """A time that the clocks skip comes an hour later. One that they repeat is the first."""
        if wall.tzinfo:
            return wall.astimezone(UTC)
        return wall.replace(tzinfo=self._zone(zone), fold=0).astimezone(UTC)

    def stored(self, moment: datetime | None = None, zone: str = "") -> str:
        """A moment, or now, as Obsidian writes dates. The hour that comes twice gets an offset."""
        moment = moment or self.now()
        wall = self.wall(moment, zone).replace(microsecond=0)
        if self.moment(wall, zone) == moment.replace(microsecond=0):
            return wall.isoformat()
        return moment.astimezone(self._zone(zone)).isoformat(timespec="seconds")

    def read(self, stored: str, zone: str = "") -> datetime | None:
        try:
            return self.moment(datetime.fromisoformat(stored), zone)
        except (ValueError, OverflowError):
            return None

    def until(self, stored: str, longest: float) -> float:
        """Seconds until a stored time. A wait past `longest` means the clock was put back."""
        wait = (moment - self.now()).total_seconds() if (moment := self.read(stored)) else 0
        return wait if 0 < wait < 1.1 * longest else 0

    def formatted(self, moment: datetime, language: Language, zone: str = "") -> str:
        wall = self.wall(moment, zone)
        weekday = say("time.weekdays", language).split()[wall.weekday()]
        return f"{weekday} {wall:%Y-%m-%d %H:%M} {zone}".strip()

    def _zone(self, name: str) -> ZoneInfo | None:
        name = name or self._vault.settings.timezone
        return ZoneInfo(name) if name else None


def length_of(span: timedelta) -> str:
    """A length of time, in units that both languages write alike."""
    minutes = max(0, round(span.total_seconds() / 60))
    if minutes < 120:
        return f"{minutes} min"
    return f"{minutes // 60} h" if minutes < 48 * 60 else f"{minutes // (24 * 60)} d"
