"""From what was said about time to a moment, or to the question that must be asked first."""

from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import count

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.text import time_phrases
from vaultagent.text.time_phrases import Every, TimePhrase, Unit
from vaultagent.vault.owner_time import OwnerTime

_USUAL_HOUR = 9
_YEARS = range(1000, 3000)
_SECONDS = {"second": 1, "minute": 60, "hour": 3600}
_DAYS = {"day": 1, "week": 7}
_MONTHS = {"month": 1, "year": 12}


class Unclear(NeedsOwner):
    """Its message is a question for the owner."""


@dataclass(frozen=True)
class When:
    first: datetime  # a moment
    repeat: str = ""  # in the owner's words
    zone: str = ""
    asked: datetime | None = field(default=None, compare=False)  # what its words counted from


def understand(text: str, day_first: bool) -> TimePhrase:
    try:
        return time_phrases.read(text, day_first)
    except ValueError:
        raise Unclear(Message("when.impossible")) from None


def resolve(said: TimePhrase, owner_time: OwnerTime, now: datetime, zone: str = "") -> When:
    """The moment that a phrase means. It may lie in the past, if that is what was said."""
    if said.vague or not said.says_when:
        raise Unclear(Message("when.missing"))
    if said.doubtful:
        raise Unclear(Message("when.doubtful"))
    zone = said.zone or zone
    with suppress(ValueError, OverflowError):
        if (first := _first(said, owner_time, now, zone)).year in _YEARS:
            return When(first, said.repeat, zone, now)
    raise Unclear(Message("when.impossible"))


def following(when: When, owner_time: OwnerTime, after: datetime) -> datetime | None:
    """The next time due. When the clocks change, days keep their hour and hours their length."""
    every = time_phrases.read(when.repeat).every
    if every is None or when.first > after:
        return when.first if when.first > after else None
    try:
        return _repeated(when, every, owner_time, after)
    except (ValueError, OverflowError):  # past the calendar's last year
        return None


def _repeated(when: When, every: Every, owner_time: OwnerTime, after: datetime) -> datetime:
    if every.unit in _SECONDS:
        step = timedelta(seconds=max(60, every.count * _SECONDS[every.unit]))
        return when.first + step * ((after - when.first) // step + 1)
    start = owner_time.wall(when.first, when.zone)
    near = owner_time.wall(after, when.zone).date()
    days = (day for day in _days(start.date(), every) if day >= near)
    walls = (datetime.combine(day, start.time()) for day in days)
    return next(one for wall in walls if (one := owner_time.moment(wall, when.zone)) > after)


def _days(start: date, every: Every) -> Iterator[date]:
    for number in count():
        day = _added(start, number * every.count, every.unit)
        week = (day + timedelta(weekday - day.weekday()) for weekday in every.weekdays)
        yield from (one for one in week if one >= start) if every.weekdays else [day]


def _added(day: date, amount: float, unit: Unit) -> date:
    if unit in _DAYS:
        return day + timedelta(round(amount * _DAYS[unit]))
    year, month = divmod(day.year * 12 + day.month - 1 + round(amount * _MONTHS[unit]), 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _first(said: TimePhrase, owner_time: OwnerTime, now: datetime, zone: str) -> datetime:
    wall = owner_time.wall(now, zone)
    steps = list(said.after)
    stated = said.clock or said.part_of_day or said.names_a_day
    if not steps and not stated and said.every and said.every.unit in _SECONDS:
        steps = [(said.every.count, said.every.unit)]
    if steps:
        day = wall.date()
        for amount, unit in (step for step in steps if step[1] not in _SECONDS):
            day = _added(day, amount, unit)
        exact = timedelta(seconds=sum(n * _SECONDS.get(unit, 0) for n, unit in steps))
        if day == wall.date():
            return now + exact
        clock = _clocks(said)[0] if stated else wall.time()
        return owner_time.moment(datetime.combine(day, clock), zone) + exact
    if said.offset and said.clock:
        stamp = f"{_candidates(said, wall.date())[0]}T{said.clock}{said.offset.upper()}"
        return owner_time.moment(datetime.fromisoformat(stamp))
    days = _candidates(said, wall.date())
    may_be_today = said.weekday == wall.weekday() and not (said.dates or said.not_today)
    if may_be_today and said.clock and _clocks(said)[0] > wall.time():
        raise Unclear(Message("when.either", one=wall.date(), other=days[0]))
    today_only = not said.every and (not said.names_a_day or days == [wall.date()])
    clocks = _clocks(said) if today_only else _clocks(said)[:1]
    moments = [owner_time.moment(datetime.combine(d, c), zone) for d in days for c in clocks]
    return next((moment for moment in moments if moment > now), moments[-1])


def _clocks(said: TimePhrase) -> list[time]:
    """The times meant, likeliest first. Nobody means five in the morning without saying so."""
    clock = said.clock or time(said.part_of_day or _USUAL_HOUR)
    if not said.either_half:
        return [clock]
    later = clock.replace(hour=clock.hour + 12)
    return [later] if clock.hour < 7 else [clock, later]


def _candidates(said: TimePhrase, today: date) -> list[date]:
    """The days that fit, in order."""
    if len(said.dates) > 1:
        one, other = (_dated(reading, today)[0] for reading in said.dates)
        raise Unclear(Message("when.either", one=one, other=other))
    if said.dates:
        days = _dated(said.dates[0], today)
        if said.weekday not in (None, days[0].weekday()):
            raise Unclear(Message("when.weekday", day=days[0]))
        return days
    if said.days_ahead is not None:
        # Midnight and the small hours belong to the evening before them.
        night = said.part_of_day == 20 or (said.clock == time(0) and not said.days_ahead)
        small_hours = night and said.clock and said.clock.hour < 6
        return [today + timedelta(said.days_ahead + (1 if small_hours else 0))]
    if said.weekday is not None:
        return [today + timedelta((said.weekday - today.weekday() - 1) % 7 + 1)]
    week = [today + timedelta(ahead) for ahead in range(8)]
    weekdays = said.every.weekdays if said.every else ()
    return [day for day in week if not weekdays or day.weekday() in weekdays]


def _dated(reading: tuple[int | None, int | None, int], today: date) -> list[date]:
    year, month, day = reading
    if year and month:
        return [date(year, month, day)]
    days = []
    for ahead in range(9):
        place = (today.year + ahead, month) if month else _added(today, ahead, "month").timetuple()
        with suppress(ValueError):
            days.append(date(place[0], place[1], day))
    if not days:
        raise ValueError(reading)
    return [one for one in days if one >= today]
