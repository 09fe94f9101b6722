"""Pick the words about time out of a sentence, in English or Spanish."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import time
from typing import Literal

from vaultagent.core.settings import known_zone
from vaultagent.text.dates import MONTH_NUMBERS

Unit = Literal["second", "minute", "hour", "day", "week", "month", "year"]

_UNITS: dict[str, Unit] = {
    "seconds?|secs?|segundos?": "second",
    "minutes?|mins?|minutos?": "minute",
    "hours?|hrs?|h|horas?": "hour",
    "days?|dias?": "day",
    "weeks?|semanas?": "week",
    "months?|mes(?:es)?": "month",
    "years?|anos?": "year",
}
_EACH: dict[str, Unit] = {
    "hourly": "hour",
    "daily|a diario|diariamente": "day",
    "weekly|semanalmente": "week",
    "monthly|mensualmente": "month",
    "yearly|annually|anualmente": "year",
}
_WEEKDAYS = """
    mondays?|lunes tuesdays?|martes wednesdays?|miercoles thursdays?|jueves fridays?|viernes
    saturdays?|sabados? sundays?|domingos?
"""
_COUNTED = """
    a|an|one|un|una two|dos|other three|tres four|cuatro five|cinco six|seis seven|siete eight|ocho
    nine|nueve ten|diez eleven|once twelve|doce
"""
_NUMBERS = {w: n for n, words in enumerate(_COUNTED.split(), 1) for w in words.split("|")}
_NUMBERS |= {"fifteen": 15, "quince": 15, "twenty": 20, "veinte": 20, "thirty": 30, "treinta": 30}
_PARTS_OF_DAY = {
    "morning|manana|madrugada": 9,
    "mediodia": 14,
    "afternoon|tarde": 16,
    "evening|night|noche": 20,
}

_UNIT, _WEEKDAY = "|".join(_UNITS), "|".join(_WEEKDAYS.split())
_NUMBER = rf"\d{{1,4}}|(?:{'|'.join(_NUMBERS)})\b"
_PART = "|".join(_PARTS_OF_DAY)
_MONTH = f"(?P<month>{'|'.join(MONTH_NUMBERS)})"
_DAY = r"(?<!\d[:.])(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (?:of |del? )?(?P<year>[12]\d{3}))?"
_ON = r"(?:(?:on |by |para )?(?:the |el (?:dia )?)?)"
_EVERY = "(?:every|each|cada|tod[oa]s l[oa]s)"
_CLOCK = r"(?:[:.h](?P<minute>\d\d)(?::(?P<second>\d\d))?)?"
_HALF = r"(?: ?(?P<half>[ap])\.? ?m\b\.?)"
_VAGUE = (
    r"later|soon|sometime|some day|next (?:week|month|year)|luego|mas tarde|algun dia|proxim[oa]"
)
_VAGUE += r"|que viene|weekend|fin de semana"
_NOT_UNDERSTOOD = (
    r"\b(?:except|excepto|salvo|every|cada|last day|ultimo dia|[ecmp][sd]t|ces?t|gmt|bst)\b"
    r"|\b(?:before|after|antes del?|despues del?|until|hasta|menos|first|last|primer|ultimo) \0"
    r"|\0 (?:\w+ ){1,2}time\b|\0 hora (?:de|\w+ola)\b|\0 (?:and|y|or|o) (?:at |a las )?\d"
)


@dataclass(frozen=True)
class Every:
    unit: Unit
    count: int = 1
    weekdays: tuple[int, ...] = ()


@dataclass
class TimePhrase:
    """What a sentence says about when, before any calendar is consulted."""

    rest: str = ""  # the sentence without those words
    repeat: str = ""  # the words that gave `every`
    every: Every | None = None
    after: list[tuple[float, Unit]] = field(default_factory=list)
    dates: list[tuple[int | None, int | None, int]] = field(default_factory=list)  # its readings
    days_ahead: int | None = None
    weekday: int | None = None
    not_today: bool = False
    clock: time | None = None
    either_half: bool = False  # "at 8" does not say which
    part_of_day: int | None = None
    offset: str = ""
    zone: str = ""
    vague: bool = False
    doubtful: bool = False  # it says more about time than was understood

    @property
    def names_a_day(self) -> bool:
        return bool(self.dates) or self.days_ahead is not None or self.weekday is not None

    @property
    def says_when(self) -> bool:
        return bool(self.names_a_day or self.after or self.every or self.clock or self.part_of_day)


def folded(text: str) -> str:
    """Lower case and without accents, character for character."""
    return "".join(unicodedata.normalize("NFD", letter.lower())[0] for letter in text)


def read(sentence: str, day_first: bool = False) -> TimePhrase:
    """Raises ValueError for a time that no clock shows."""
    said, words = _read(sentence, day_first)
    left, _ = _read(said.rest, day_first)
    days = (said.dates, said.days_ahead is not None, said.after)
    said.doubtful = bool(
        sum(map(bool, days)) + (said.weekday is not None and not said.dates) > 1
        or (left.names_a_day or left.every or (left.clock and not left.either_half))
        or len(said.after) > len(_UNITS)
        or words.find(_NOT_UNDERSTOOD)
    )
    return said


def _read(sentence: str, day_first: bool) -> tuple[TimePhrase, "_Words"]:
    words, said = _Words(sentence), TimePhrase()
    zone = re.search(r"\b(?:[A-Z][a-z]+/[A-Z][\w/]+|UTC)\b", words.text)
    if zone and known_zone(zone[0]):
        said.zone = zone[0]
        words.take(re.escape(zone[0].lower()))
    _read_part_of_day(words, said)
    _read_repeat(words, said)
    _read_date(words, said, day_first)
    _read_clock(words, said)
    _read_day(words, said)
    exact = said.dates or said.after or said.every or said.days_ahead is not None
    said.vague = not exact and bool(words.take(_VAGUE))
    said.rest = words.rest()
    return said, words


class _Words:
    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFC", " ".join(text.split()))
        self._left = folded(self.text)

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.search(rf"(?<![\w/-])(?:{pattern})(?![\w/])", self._left):
            start, end = found.span()
            self._left = self._left[:start] + "\0" * (end - start) + self._left[end:]
        return found

    def find(self, pattern: str) -> bool:
        """Whether the pattern is in what is left, where each character taken is now a NUL."""
        return bool(re.search(pattern, self._left))

    def rest(self) -> str:
        kept = "".join(" " if b == "\0" else a for a, b in zip(self.text, self._left, strict=True))
        return " ".join(kept.split()).strip(" ,.;:-–—")


def _number(word: str) -> int:
    return int(word) if word.isdigit() else _NUMBERS[word]


def _unit(word: str) -> Unit:
    return next(unit for names, unit in (_UNITS | _EACH).items() if re.fullmatch(names, word))


def _weekdays(text: str) -> tuple[int, ...]:
    return tuple(day for day, names in enumerate(_WEEKDAYS.split()) if re.search(names, text))


def _hour_of(part: str) -> int:
    return next(hour for names, hour in _PARTS_OF_DAY.items() if re.fullmatch(names, part))


def _read_part_of_day(words: _Words, said: TimePhrase) -> None:
    """Read before the day is, since "mañana" is both "morning" and "tomorrow"."""
    if found := words.take(rf"(?:this|esta) ({_PART})|to(night)"):
        said.days_ahead, said.part_of_day = 0, _hour_of(found[1] or found[2])
    elif (found := words.take(rf"(?:in the|at|(?:por|de|en) la|del) ({_PART})")) or (
        found := words.take(r"(?:(?<=day )|(?<=tomorrow ))(morning|afternoon|evening|night)")
    ):
        said.part_of_day = _hour_of(found[1])


def _read_repeat(words: _Words, said: TimePhrase) -> None:
    days = rf"(?:{_WEEKDAY})(?:(?:,| and| y) (?:los )?(?:{_WEEKDAY}))*"
    working = rf"{_EVERY} weekday|(?:on )?weekdays|entre semana|de lunes a viernes"
    if found := words.take(rf"{working}|(?:{_EVERY} |los )?dias? laborables?"):
        said.every = Every("week", 1, (0, 1, 2, 3, 4))
    elif found := words.take(rf"(?:{_EVERY} (other )?|los |on (?=\w+days\b)){days}"):
        said.every = Every("week", 2 if found[1] else 1, _weekdays(found[0]))
    elif found := words.take(rf"(?:of |de )?{_EVERY} (?:({_NUMBER}) ?)?({_UNIT})"):
        said.every = Every(_unit(found[2]), max(1, _number(found[1] or "1")))
    elif found := words.take(rf"{_EVERY} ({_PART})s?"):
        said.every, said.part_of_day = Every("day"), _hour_of(found[1])
    elif found := words.take(rf"(?<!the )(?<!my )(?<!\ba )(?:{'|'.join(_EACH)})"):
        said.every = Every(_unit(found[0]))
    if found:
        said.repeat = re.sub(r"^(of|de) (?!lunes)", "", words.text[slice(*found.span())])


def _read_date(words: _Words, said: TimePhrase, day_first: bool) -> None:
    iso = r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)"
    iso += (
        r"(?:[t ](?P<clock>\d\d:\d\d(?::\d\d)?)(?! ?[ap]m)(?:\.\d+)?(?P<offset>z|[+-]\d\d:\d\d)?)?"
    )
    for form in (
        iso,
        rf"{_DAY} (?:of |de )?{_MONTH}{_YEAR}",
        rf"{_MONTH}\.? (?:the )?{_DAY}(?!:){_YEAR}",
    ):
        if found := words.take(_ON + form):
            month = MONTH_NUMBERS.get(found["month"]) or int(found["month"])
            said.dates = [(int(found["year"]) if found["year"] else None, month, int(found["day"]))]
            if form is iso and found["clock"]:
                said.clock, said.offset = time.fromisoformat(found["clock"]), found["offset"] or ""
            return
    numeric = rf"{_ON}(\d\d?)(?:/|[.-](?=\d\d?[.-]\d))(\d\d?)(?:[/.-](\d{{4}}|\d\d))?"
    if found := words.take(numeric):
        one, other = int(found[1]), int(found[2])
        year = int(found[3]) + 2000 * (len(found[3]) == 2) if found[3] else None
        orders = [(other, one)] if day_first and other <= 12 else [(other, one), (one, other)]
        said.dates = [(year, month, day) for month, day in dict.fromkeys(orders) if month <= 12]
        said.dates = said.dates or [(year, other, one)]
    elif found := words.take(
        r"(?:on )?the (\d\d?)(?:st|nd|rd|th)(?! (?!of |at |to )[a-z])"
        r"|el (?:dia )?(\d\d?)(?![:.]\d)"
    ):
        said.dates = [(None, None, int(found[1] or found[2]))]


def _read_clock(words: _Words, said: TimePhrase) -> None:
    amount = rf"(?:(half an?|media)|({_NUMBER}|\d+[.,]\d+)) ?({_UNIT})( y media| and a half)?"
    opening = "in|en|dentro de"
    while len(said.after) <= len(_UNITS) and (found := words.take(rf"(?:{opening}) {amount}")):
        count = 0.5 if found[1] else _NUMBERS.get(found[2]) or float(found[2].replace(",", "."))
        said.after.append((count + 0.5 * bool(found[4]), _unit(found[3])))
        opening = "(?<=\0)|(?<=\0 )(?:and|y)"
    if said.clock or any(unit in ("second", "minute", "hour") for _, unit in said.after):
        return
    if found := words.take(r"(?:at |al? )?(?:(noon|midday|mediodia)|midnight|medianoche)"):
        said.clock = time(12 if found[1] else 0)
        return
    fraction = r"(?P<fraction> y media| y cuarto| menos cuarto| y \d\d)?"
    found = (
        words.take(
            rf"(?:at|a las?) (?P<hour>{_NUMBER})(?<!\ba)(?<!an){_CLOCK}{fraction}{_HALF}?"
            r"(?: ?h| o'clock)?"
        )
        or words.take(rf"(?P<hour>\d\d?){_CLOCK}{_HALF}")
        or words.take(rf"(?P<hour>\d\d?)(?=:\d\d){_CLOCK}{_HALF}?")
    )
    if found is None:
        return
    hour, extra = _number(found["hour"]), found.groupdict().get("fraction") or ""
    afternoon = found["half"] == "p" if found["half"] else (said.part_of_day or 0) > 12
    if (found["half"] or said.part_of_day) and hour <= 12:
        small_hours = not found["half"] and said.part_of_day == 20 and hour % 12 < 6
        hour = hour % 12 + 12 * (afternoon and not small_hours)
    else:
        said.either_half = 1 <= hour < 12 and not found["hour"].startswith("0")
    minute = {" y media": 30, " y cuarto": 15, " menos cuarto": 45}.get(extra)
    minute = minute or int(extra[3:] or found["minute"] or 0)
    hour = (hour - 1) % 24 if "menos" in extra else hour
    said.clock = time(hour, minute, int(found["second"] or 0))


def _read_day(words: _Words, said: TimePhrase) -> None:
    named = {2: "(?:the )?day after tomorrow|pasado manana", 1: "tomorrow|manana", 0: "today|hoy"}
    for ahead, names in named.items():
        if said.days_ahead is None and words.take(f"(?:for |para )?(?:{names})"):
            said.days_ahead = ahead
    not_a_name = r"(?<!. for )(?<!about )(?<!since )(?<!\ba )(?<!desde )(?<!desde el )"
    coming = not_a_name + "(?:^for |on |by |this |next |este |(?:para )?el (?:proximo )?)?"
    if found := words.take(rf"{coming}(?:{_WEEKDAY})(?: que viene| proximo)?"):
        said.weekday = _weekdays(found[0])[0]
        said.not_today = bool(re.search("next|proximo|que viene", found[0]))
