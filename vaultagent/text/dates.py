"""Dates as people write them in a note's name, a heading or a question, in either language."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

_MONTHS = (
    "january jan enero ene",
    "february feb febrero",
    "march mar marzo",
    "april apr abril abr",
    "may mayo",
    "june jun junio",
    "july jul julio",
    "august aug agosto",
    "september sep sept septiembre setiembre",
    "october oct octubre",
    "november nov noviembre",
    "december dec diciembre dic",
)
MONTH_NUMBERS = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
_MONTH = rf"\b(?P<month>{'|'.join(MONTH_NUMBERS)})\b\.?"
_DAY = r"\b(?<!\d[:.])(?P<day>\d{1,2})(?:st|nd|rd|th|º)?\b(?!:\d\d)"
_YEAR = r"(?:,? ?(?:of |del? )?(?P<year>[12]\d{3})\b)"
_FORMS = [
    re.compile(form)
    for form in (
        r"(?<!\d)(?P<year>[12]\d{3})[-/._](?P<month>\d\d?)[-/._](?P<day>\d\d?)(?!\d)",
        r"(?<!\d)(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:\d{4}|\d{6})?(?!\d)",
        rf"{_DAY} ?(?:of |de )?{_MONTH}{_YEAR}?",
        rf"{_MONTH} {_DAY}{_YEAR}?",
        rf"{_MONTH}{_YEAR}",
        r"(?<!\d)(?P<year>[12]\d{3})-(?P<month>\d\d)(?![\d-])",
        rf"\b(?:in|en|during|durante|last|early|late|mid)[ -](?!mar\b){_MONTH}",
    )
]
_NUMERIC = re.compile(r"(?<![\d/.-])(\d\d?)([-/.])(\d\d?)\2(20\d\d|(?<=/)\d\d)(?![\d/])")
_RECENT = {  # how many days ago each begins and ends
    "yesterday|last night|ayer|anoche": (1, 1),
    "today|this morning|hoy": (0, 0),
    "this week|esta semana": (6, 0),
    "last week|semana pasada": (13, 1),
    "this month|este mes": (30, 0),
    "last month|mes pasado": (60, 1),
}
_YEARS_BACK = 20


@dataclass(frozen=True)
class DateRange:
    first: date
    last: date


def day_in(text: str) -> date | None:
    """The first date in a text, if it has a year, a month and a day."""
    if not re.search(r"\d{4}", text):
        return None
    year, month, day = _parts(text.lower()) or (None, None, None)
    spans = _spans([year], month, day) if year and month and day else []
    return spans[0].first if spans else None


def days_in(text: str, written: date) -> set[date]:
    """Every day that a text names. With no year it is the next such day; 3/4/2027 is two days."""
    text, readings = text.lower(), []
    for found in (found for form in _FORMS[:4] for found in form.finditer(text)):
        month = MONTH_NUMBERS.get(found["month"]) or int(found["month"])
        day = int(found["day"])
        year = int(found["year"] or written.year + ((month, day) < (written.month, written.day)))
        readings.append((year, month, day))
    for one, _, other, digits in _NUMERIC.findall(text):
        year = 2000 + int(digits[-2:])
        readings += [(year, int(one), int(other)), (year, int(other), int(one))]
    return {span.first for year, month, day in readings for span in _spans([year], month, day)}


def spans_in(question: str, today: date) -> list[DateRange]:
    """The days that a question is about. With no year, they are those days of any recent year."""
    text = question.lower()
    if parts := _parts(text):
        year, month, day = parts
        years = [year] if year else [today.year - back for back in range(_YEARS_BACK)]
        return _spans(years, month, day)
    for names, (first, last) in _RECENT.items():
        if re.search(rf"\b(?:{names})\b", text):
            return [DateRange(today - timedelta(first), today - timedelta(last))]
    return []


def span_of(typed: str) -> DateRange | None:
    """A year, a month or a day, as given to a filter."""
    if re.fullmatch(r"[12]\d{3}", typed.strip()):
        return DateRange(date(int(typed), 1, 1), date(int(typed), 12, 31))
    year, month, day = _parts(typed.lower()) or (None, None, None)
    return next(iter(_spans([year], month, day)), None) if year and month else None


def _parts(text: str) -> tuple[int | None, int, int | None] | None:
    for form in _FORMS:
        if found := form.search(text):
            named = found.groupdict()
            year, day = (int(named[key]) if named.get(key) else None for key in ("year", "day"))
            return year, MONTH_NUMBERS.get(named["month"]) or int(named["month"]), day
    return None


def _spans(years: list[int], month: int, day: int | None) -> list[DateRange]:
    spans = []
    for year in years:
        with suppress(ValueError):
            last = calendar.monthrange(year, month)[1] if day is None else day
            first = 1 if day is None else day
            spans.append(DateRange(date(year, month, first), date(year, month, last)))
    return spans
