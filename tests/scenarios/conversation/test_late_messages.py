"""A message that waited while the agent was off means what it meant when it was sent."""

import os
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import files
from tests.support.servers.anthropic_api import message, using
from tests.support.servers.whatsapp_api import OWNER, Gateway
from vaultagent.sources.media.reader import MediaReader

SENT = datetime(2031, 4, 7, 18, 30, tzinfo=UTC)  # a Monday
NIGHT = timedelta(hours=13)
TOMORROW = "Remind me to call Ana tomorrow at 5pm"


def start(rig, after=NIGHT, **settings):
    rig.setting(timezone="UTC", quiet_hours="none", **settings)
    rig.clock.set(SENT + after)


def saved(rig, path, content):
    os.utime(rig.write(path, content), (SENT.timestamp(), SENT.timestamp()))


def due(rig):
    (note,) = rig.notes("Agent/Agenda")
    return note.get("agent_due")


def rung(rig):
    told = (note.body for note in rig.notes("Agent/Outbox"))
    return [one.partition(" [[")[0] for one in told if one.startswith(("Reminder", "Recordatorio"))]


@pytest.fixture
def gateway(request, monkeypatch):
    with Gateway(request.param) as server:
        for name, value in server.settings.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Inbox/Note.md", TOMORROW),
        ("Inbox/Nota.md", "Recuérdame llamar a Ana mañana a las 17:00"),
        ("Agent/Tasks/Ana.md", TOMORROW),
        ("Inbox/Task.md", f"Task: {TOMORROW}"),
        ("Agent/Agenda/Ana.md", "Call Ana tomorrow at 5pm"),
    ],
)
def test_a_note_counts_from_when_it_was_saved(rig, path, text):
    start(rig)
    saved(rig, path, text)
    rig.once()
    assert (due(rig), rung(rig)) == ("2031-04-08T17:00:00", [])


def test_the_plugins_message_counts_from_its_time(rig):
    start(rig)
    head = 'agent_id: "ab12"\nagent_channel: "obsidian"\nagent_time: "2031-04-07T18:30:00.000Z"'
    rig.write("Agent/Arrivals/obsidian ab12.md", f"---\n{head}\n---\n{TOMORROW}\n")
    rig.once()
    assert due(rig) == "2031-04-08T17:00:00"


def test_telegram_counts_from_its_date(bot, rig):
    start(rig)
    bot.say(TOMORROW, date=int(SENT.timestamp()))
    rig.once()
    assert due(rig) == "2031-04-08T17:00:00"


@pytest.mark.parametrize("gateway", ["waha", "wuzapi"], indirect=True)
def test_whatsapp_counts_from_its_timestamp_and_a_second_delivery_adds_nothing(gateway, rig):
    start(rig, timedelta(days=9))
    event = gateway.event("Remind me to call Ana in 2 weeks")
    if gateway.kind == "waha":
        event["payload"]["timestamp"] = int(SENT.timestamp())
    else:
        event["event"]["Info"]["Timestamp"] = "2031-04-07T20:30:00+02:00"
    rig.resident.listen()
    for _ in range(2):
        assert gateway.post(event) == 200
        rig.once()
    assert (due(rig), len(gateway.texts)) == ("2031-04-21T18:30:00", 1)


@pytest.mark.parametrize("gateway", ["waha"], indirect=True)
@pytest.mark.parametrize("timestamp", ["soon", 0, 10**30, SENT.timestamp() + 10**6])
def test_a_time_that_cannot_be_true_gives_way_to_the_present(gateway, rig, timestamp):
    start(rig)
    rig.resident.listen()
    gateway.post({"id": 1, "from": OWNER, "text": TOMORROW, "timestamp": timestamp})
    rig.once()
    assert due(rig) == "2031-04-09T17:00:00"


def test_a_recording_counts_from_when_it_was_made(rig, monkeypatch, tmp_path):
    monkeypatch.setattr(MediaReader, "words", lambda *_: TOMORROW)
    start(rig)
    saved(rig, "Inbox/Voice/Memo.ogg", files.media(tmp_path / "v.ogg", files.chord(1)).read_bytes())
    rig.once()
    assert due(rig) == "2031-04-08T17:00:00"


@pytest.mark.parametrize(
    ("words", "time"),
    [("in 20 minutes", "18:50"), ("tonight", "20:00"), ("esta noche a las 11", "23:00")],
)
def test_one_whose_time_has_passed_rings_at_once_as_late(rig, words, time):
    start(rig)
    saved(rig, "Inbox/Note.md", f"Remind me to water {words}")
    rig.once()
    assert rung(rig) == [f"Reminder, late (it was for Monday 2031-04-07 {time}): water"]


def test_a_repeat_rings_once_for_the_times_that_were_missed_and_goes_on(rig):
    start(rig, timedelta(days=3))
    saved(rig, "Inbox/Note.md", "Remind me to water every day at 9am")
    rig.once()
    assert rung(rig) == ["Reminder, late (it was for Tuesday 2031-04-08 09:00): water"]
    assert due(rig) == "2031-04-11T09:00:00"


def test_a_time_that_had_passed_when_it_was_sent_still_gets_a_question(rig):
    start(rig)
    saved(rig, "Inbox/Note.md", "Remind me to water today at 8am")
    rig.once()
    assert "2031-04-07 08:00 has passed" in rig.text_in("Agent/Outbox")
    assert not rig.notes("Agent/Agenda")


@pytest.mark.parametrize(
    "call",
    [
        ("agenda_add", {"kind": "reminder", "text": "Call Ana", "when": "tomorrow at 5pm"}),
        ("wake_me", {"reason": "Ask about Ana", "when": "tomorrow at 5pm"}),
    ],
)
def test_the_model_is_told_when_it_was_sent_and_its_tools_count_from_then(api, rig, call):
    start(rig)
    api.script = [using(call), message("Done.")]
    saved(rig, "Inbox/Note.md", "Could you nudge me about Ana tomorrow at 5pm?")
    rig.once()
    assert "sent the message below on Monday 2031-04-07 18:30, 13 h ago" in api.prompts[0]
    assert due(rig) == "2031-04-08T17:00:00"
    rig.say("Are you there?")
    assert "sent the message below" not in api.calls[-1]["messages"][-1]["content"]
