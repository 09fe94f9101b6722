"""When a reminder is for, and which days a name or a question is about."""

from datetime import UTC, date, datetime, timedelta

from hypothesis import strategies as st

from tests.benchmarks.running.fuzz.search import Target, texts
from tests.mind.test_schedule import CALENDAR, NOW
from vaultagent.mind.agenda import schedule
from vaultagent.text import dates, time_phrases

SENTENCES = [
    "call Íñigo next Wednesday at 5:30 p.m. America/New_York",
    "cada 2 semanas a las siete menos cuarto de la tarde desde el 25.04.2031",
    "in 1.5 hours and 30 min",
    "every other Monday and Friday from 2031-04-05T08:15+02:00",
    "the 31st of every month",
    "what did I read in March 2030, on 5 de abril or 3/4/27 20310405",
]
_WORDS = """
    in en at on the el de of and y every cada other a las half an media 0 1 2 5 12 13 24 29 31 60
    9999 0.5 1,5 seconds min hours days weeks months years daily weekdays Monday sábados next this
    today tomorrow mañana tonight morning noche noon midnight am pm feb April diciembre sept 5th
    2031 0000-01-01 0001-01-01 9999-12-31 2031-03-30 2031-10-26 29/02 3/4 02:30 23:59 UTC Asia/Tokyo
    last week ayer
"""
PIECES = [*(f"{word} " for word in _WORDS.split()), *"0123/-.:,TZ", "+23:59", "and 1 min ", "Asia/"]
_AMOUNT = st.sampled_from(["", "0", "1", "other", "13", "0.5", "2500", "9999"])
_UNIT = st.sampled_from(["seconds", "min", "horas", "days", "weeks", "meses", "years", "Monday"])
_PHRASE = st.one_of(
    st.builds("{} {} {}".format, st.sampled_from(["in", "every", "cada", "and"]), _AMOUNT, _UNIT),
    st.builds("{}{}".format, st.dates(), st.sampled_from(["", "T23:59", " 00:00+23:59"])),
    st.builds("{}/{}".format, st.integers(0, 32), st.integers(0, 32)),
    st.builds("at {}:{:02}".format, st.integers(0, 25), st.integers(0, 60)),
    st.sampled_from([*PIECES, "9999-12-31", "0001-01-01"]),
)
_TEXT = texts(SENTENCES, PIECES) | st.lists(_PHRASE, min_size=1, max_size=3).map(" ".join)
_NOW = st.datetimes(datetime(2024, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC))
_DAY = st.dates(date(2032, 1, 1), date(2099, 12, 31))
_SPANISH = (
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
)
_DAY_FORM = st.sampled_from(
    [
        *("{0}", "{0:%Y/%m/%d}", "{0.day} {0:%B %Y}", "{0:%b} {0.day}, {0.year}"),
        *("the {0.day}th of {0:%B %Y}", "el {0.day} de {1} de {0.year}"),
    ]
)
_CLOCK_FORM = st.sampled_from(["at {:%H:%M}", "{:%I:%M %p}", "a las {:%H.%M}", "at {:%I:%M%p}"])


def _written(day, form):
    return form.format(day, _SPANISH.split()[day.month - 1])


def a_time_is_a_moment_or_a_question(text, day_first, now):
    try:
        said = schedule.understand(text, day_first)
        found = schedule.resolve(said, CALENDAR, now)
    except schedule.Unclear as question:
        assert "?" in question.message.render("en")
        return
    assert time_phrases.read(found.repeat).every == said.every
    after = now
    for _ in range(3):
        if (due := schedule.following(found, CALENDAR, after)) is None:
            break
        assert due > after and due >= found.first
        assert CALENDAR.formatted(due, "en", found.zone)
        stored = CALENDAR.read(CALENDAR.stored(due, found.zone), found.zone)
        assert abs(stored - due) < timedelta(seconds=1)
        after = due
    assert not said.every or after > now or said.every.count > 7000  # the calendar ends


def a_written_time_reads_back(day, day_form, clock, clock_form, order, day_first):
    wall = datetime.combine(day, clock.replace(second=0, microsecond=0, fold=0))
    parts = [_written(day, day_form), clock_form.format(wall), "water Íñigo's beans"]
    said = schedule.understand(" ".join(parts[at] for at in order), day_first)
    if not said.either_half:
        assert schedule.resolve(said, CALENDAR, NOW).first == CALENDAR.moment(wall)
    assert said.rest == parts[2]


def days_are_real_and_in_order(text, today):
    spans = [*dates.spans_in(text, today), *filter(None, [dates.span_of(text)])]
    assert all(span.first <= span.last for span in spans)
    named = dates.days_in(text, today)
    if day := dates.day_in(text):
        assert day in named and dates.span_of(text) == dates.DateRange(day, day)


def a_written_day_reads_back(day, form, around):
    text = around.format(_written(day, form))
    assert dates.day_in(text) == day
    assert dates.spans_in(text, NOW.date()) == [dates.DateRange(day, day)]
    assert day in dates.days_in(text, NOW.date())


_ORDER = st.permutations(range(3))
_AROUND = st.sampled_from(
    ["{}", "Daily/{}.md", "# Notes, {} (draft)", "what of {}?", "9:30 {} 10:30"]
)
TARGETS = [
    Target(
        "when",
        [
            (a_time_is_a_moment_or_a_question, st.tuples(_TEXT, st.booleans(), _NOW)),
            (
                a_written_time_reads_back,
                st.tuples(_DAY, _DAY_FORM, st.times(), _CLOCK_FORM, _ORDER, st.booleans()),
            ),
        ],
        lambda text: schedule.resolve(schedule.understand(text, False), CALENDAR, NOW),
        SENTENCES,
        PIECES,
    ),
    Target(
        "dates",
        [
            (days_are_real_and_in_order, st.tuples(_TEXT, _DAY)),
            (a_written_day_reads_back, st.tuples(_DAY, _DAY_FORM, _AROUND)),
        ],
        lambda text: days_are_real_and_in_order(text, NOW.date()),
        SENTENCES,
        PIECES,
    ),
]
