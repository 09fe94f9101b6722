from datetime import UTC, datetime

import pytest

from tests.support.rig import until
from tests.support.servers.anthropic_api import using


def told(rig):
    return sorted(note.body.strip() for note in rig.notes("Agent/Outbox"))


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Remind me to call Ana in 10 minutes", "call Ana"),
        ("¿Puedes recordarme en diez minutos que riegue?", "riegue"),
    ],
)
def test_a_plain_reminder_needs_no_model_and_fires_once_on_time(rig, text, subject):
    assert "Set for" in rig.say(text)
    rig.step(after=598)
    assert not told(rig)
    assert rig.resident.step() <= 2
    rig.step(after=2)
    assert [one.startswith(f"Reminder: {subject} [[") for one in told(rig)] == [True]
    rig.restart()
    rig.step(after=86_400)
    assert len(told(rig)) == 1


def test_an_ambiguous_date_gets_a_question_whose_answer_sets_it(rig):
    assert "-03-04" in rig.say("Remind me to pay the rent on 03/04 at 5pm")
    assert not rig.notes("Agent/Agenda")
    assert "-04-03 17:00" in rig.say("3 April")
    assert rig.notes("Agent/Agenda")[0].body == "pay the rent\n"


def test_a_repeat_follows_the_zone_across_the_change_and_missed_times_make_one(rig):
    rig.setting(timezone="America/New_York")
    rig.clock.set(datetime(2031, 3, 8, 12, tzinfo=UTC))
    rig.say("remind me every day at 8am to stretch")
    for moment, count in (((8, 12, 59), 0), ((8, 13, 0), 1), ((9, 12, 0), 2), ((20, 18, 0), 3)):
        rig.clock.set(datetime(2031, 3, *moment, tzinfo=UTC))
        rig.step()
        assert len(told(rig)) == count
    assert rig.notes("Agent/Agenda")[0].get("agent_due") == "2031-03-21T08:00:00"


@pytest.mark.slow
def test_notes_written_by_hand(rig):
    rig.write(
        "Agent/Agenda/Dentist.md", "---\nwhen: dentro de 2 horas # mine\n---\nBring the card."
    )
    rig.write("Agent/Agenda/Call the bank in 3 hours.md", "")
    rig.write("Agent/Agenda/Rent.md", "---\nwhen: 03/04\n---\n")
    fact = rig.write("Agent/Agenda/Passport.md", "In the top drawer.")
    rig.once()
    assert rig.note("Agent/Agenda/Rent.md").get("agent_status") == "needs_input"
    assert "Do you mean" in rig.home
    rig.replace("Agent/Agenda/Rent.md", "03/04", "2001-04-03")
    rig.step()
    rig.step(after=3 * 3600 + 60)
    assert [sum(word in one for one in told(rig)) for word in ("card", "the bank", "2001")] == [
        1
    ] * 3
    assert "# mine" in rig.note("Agent/Agenda/Dentist.md").text
    assert fact.read_text() == "In the top drawer."


def test_the_model_keeps_dates_and_places_and_is_sent_back_with_an_unclear_time(rig, api):
    adding = [
        ("date", "Ana's birthday", "12 May"),
        ("place", "Keys: hall", ""),
        ("reminder", "x", "soon"),
    ]
    calls = [("agenda_add", {"kind": k, "text": text, "when": when}) for k, text, when in adding]
    api.script = [using(*calls, ("agenda_list", {}))]
    rig.say("Will you note these?")
    *_, unclear, listed = (one["content"] for one in api.results)
    assert "Ask your owner: When?" in unclear
    assert ("-05-12T09:00:00, every year" in listed, "Keys: hall" in listed) == (True, True)


def test_the_resident_answers_say_and_fires_the_reminder(rig):
    with rig.running():
        assert "Set for" in rig.command("say", "remind me in 2 seconds to stir").stdout
        until(lambda: "Reminder: stir" in rig.home)


def test_two_times_for_one_thing_are_two_reminders(rig, api):
    both = [{"kind": "reminder", "text": "Pill", "when": f"daily at 8{half}m"} for half in "ap"]
    api.script = [using(*(("agenda_add", one) for one in both))]
    rig.say("Remind me every day at 8am and 8pm to take the pill")
    assert sorted(one.get("agent_due")[11:16] for one in rig.notes("Agent/Agenda")) == [
        "08:00",
        "20:00",
    ]


def test_only_an_answer_to_the_question_of_when_completes_a_reminder(rig):
    assert "When?" in rig.say("Remind me to dig")
    rig.say("no, not tomorrow")
    rig.say("Tomorrow at 5pm remind me to call Ana")
    rig.say("Friday")
    assert [one.body for one in rig.notes("Agent/Agenda")] == ["call Ana\n"]


def test_a_hand_written_time_is_the_one_meant_and_stays_when_other_words_change(rig):
    rig.write("Agent/Agenda/A.md", "---\ndate: 2001-01-01\n---\nDentist tomorrow\nat 5pm")
    rig.write("Agent/Agenda/Cumpleaños de Ana.md", "---\nfecha: 1990-05-12\n---\n")
    rig.write("Agent/Agenda/Z.md", "Coffee in the morning, since Monday.")
    rig.once()
    dentist, birthday, fact = rig.notes("Agent/Agenda")
    assert dentist.get("agent_due").endswith("T17:00:00")
    assert (birthday.get("agent_repeat"), fact.properties, told(rig)) == ("every year", {}, [])
    rig.replace(dentist.path, "5pm", "5pm, bring the card")
    edited = rig.note(dentist.path)
    rig.once()
    assert rig.note(dentist.path) == edited


def test_a_reminder_that_the_model_lets_slip_is_set_all_the_same(rig, api):
    assert "A plain reply.\n\n✓ Set for" in rig.say("Can you remind me tomorrow to dig?")
    api.script = [using(("remember", {"text": "Sow."})), using(stop_reason="max_tokens")]
    assert "✓ Set for" in rig.say("Can you remind me tomorrow to sow?")
