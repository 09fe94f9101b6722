from datetime import UTC, date, datetime

import pytest

from tests.support.rig import MovableClock
from vaultagent.core.settings import Settings
from vaultagent.mind.agenda import schedule
from vaultagent.text.dates import day_in
from vaultagent.vault.files import Vault
from vaultagent.vault.owner_time import OwnerTime

NOW = datetime(
    2031, 3, 26, 10, 0, tzinfo=UTC
)  # a Wednesday, 11:00 in Madrid; clocks change on the 30th
CALENDAR = OwnerTime(MovableClock(), Vault(None, lambda: Settings(timezone="Europe/Madrid")))


def times(text, count=1, now=NOW, day_first=False):
    found = schedule.resolve(schedule.understand(text, day_first), CALENDAR, now)
    moments = [now]
    for _ in range(count):
        moments.append(schedule.following(found, CALENDAR, moments[-1]))
    return [CALENDAR.stored(moment)[5:16].replace("T", " ") for moment in moments[1:]]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (("in 90 minutes", "in an hour and 30 min", "dentro de una hora y media"), "03-26 12:30"),
        (("in half an hour", "en media hora", "11:30", "at 11.30"), "03-26 11:30"),
        (("tomorrow", "tomorrow at 9", "mañana por la mañana", "MAÑANA a las 9"), "03-27 09:00"),
        (("at 5", "5pm", "at 5 p.m.", "hoy a las cinco de la tarde", "today 17:00"), "03-26 17:00"),
        (("tonight", "at 8", "esta noche a las 8", "this evening"), "03-26 20:00"),
        (("pasado mañana", "on Friday", "el viernes", "Friday morning"), "03-28 09:00"),
        (("next Wednesday at noon", "el próximo miércoles al mediodía"), "04-02 12:00"),
        (("April 5th", "5 April 2031", "el 5 de abril", "2031-04-05", "the 5th"), "04-05 09:00"),
        (("25/04 at 6:45", "4/25/31 18:45", "25.04.2031 a las siete menos cuarto"), "04-25 18:45"),
        (
            ("2031-04-05T08:15", "2031-04-05 06:15Z", "April 5 at 2:15am America/New_York"),
            "04-05 08:15",
        ),
        (("in 7 days", "en una semana"), "04-02 11:00"),
        (("2031-03-30 02:30",), "03-30 03:30"),
    ],
)
def test_times_as_people_type_them(texts, expected):
    assert {text: times(text)[0] for text in texts} == dict.fromkeys(texts, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("every day at 8am from 29 March", ["03-29 08:00", "03-30 08:00", "03-31 08:00"]),
        ("todos los lunes y jueves a las 19", ["03-27 19:00", "03-31 19:00", "04-03 19:00"]),
        ("every weekday at 07:30", ["03-27 07:30", "03-28 07:30", "03-31 07:30"]),
        ("on the 31st of every month", ["03-31 09:00", "04-30 09:00", "05-31 09:00"]),
        ("every other friday", ["03-28 09:00", "04-11 09:00", "04-25 09:00"]),
        ("cada 48 horas", ["03-28 11:00", "03-30 12:00", "04-01 12:00"]),
    ],
)
def test_repeats_keep_their_time_when_the_clocks_change(text, expected):
    assert times(text, 3) == expected


def test_the_hour_that_comes_twice():
    now = datetime(2031, 10, 26, 0, 45, tzinfo=UTC)
    found = schedule.resolve(schedule.understand("in 30 minutes", False), CALENDAR, now)
    assert CALENDAR.stored(found.first) == "2031-10-26T02:15:00+01:00"
    assert times("daily at 02:30", 2, datetime(2031, 10, 25, 12, tzinfo=UTC)) == [
        *("10-26 02:30", "10-27 02:30")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "03/04",
        "later",
        "next week",
        "30 February",
        "at 25:00",
        "Monday 5 April",
        "buy a may fly",
        "9999-12-31T23:59Z",
        "every day 0001-01-02",
        "",
    ],
)
def test_what_is_unclear_gets_a_question(text):
    with pytest.raises(schedule.Unclear, match=r"\?"):
        times(text)


@pytest.mark.parametrize(
    "text",
    [
        *("every day at 8am and 8pm", "every day at 9am except Sunday", "2 days before 20 April"),
        *("the last day of every month", "every first Monday of the month", "at 3pm EST"),
        *("tomorrow at 3pm London time", "in 2 weeks on Monday", "mañana a las 5 coger el 27"),
        *("Wednesday at 5pm", "dig on Friday, sow on 5 April at 9am and 6 April"),
        "in" + " 1 min" * 9,
    ],
)
def test_what_is_only_half_understood_gets_a_question(text):
    with pytest.raises(schedule.Unclear):
        times(text)


@pytest.mark.parametrize(
    ("text", "expected", "rest"),
    [
        ("tomorrow at 5pm see the 2nd floor", "03-27 17:00", "see the 2nd floor"),
        ("cancel the monthly plan tomorrow", "03-27 09:00", "cancel the monthly plan"),
        ("at 5pm book a table for Friday", "03-26 17:00", "book a table for Friday"),
        ("llamar a Domingo mañana a las 10 y 20", "03-27 10:20", "llamar a Domingo"),
        ("in 10 minutes look at 3 flats", "03-26 11:10", "look at 3 flats"),
        ("at 18:15 April 5 sow", "04-05 18:15", "sow"),
        ("tonight at 1", "03-27 01:00", ""),
        ("mañana a la 1 del mediodía", "03-27 13:00", ""),
    ],
)
def test_the_subject_is_not_taken_for_the_time(text, expected, rest):
    assert (times(text), schedule.understand(text, False).rest) == ([expected], rest)


def test_a_spanish_vault_reads_the_day_first_and_the_rest_of_the_words_are_kept():
    assert times("03/04", day_first=True) == ["04-03 09:00"]
    assert schedule.understand("to look at a flat for Íñigo on Friday at 5", False).rest == (
        "to look at a flat for Íñigo"
    )


def test_a_repeat_ends_with_the_calendar():
    assert schedule.following(schedule.When(NOW, "every 9999 years"), CALENDAR, NOW) is None


def test_a_long_path_is_no_time_zone():
    assert schedule.understand("Aa/A" * 2000, False).zone == ""


def test_the_minutes_of_a_clock_are_no_day():
    assert day_in("9:30 Jan 1, 2032") == date(2032, 1, 1)
