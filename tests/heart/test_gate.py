import json
import os
import shutil
from datetime import timedelta

import pytest

from tests.heart.test_beats import DAY, FIRST, asked, last, log
from tests.heart.test_state import edit, levels
from tests.support.anthropic_api import shaped

QUIET = shaped(alerts=[])


def alert(text, item=1, **claims):
    usual = {"item": item, "matters_now": True, "is_new": True, "owner_can": "pay", "message": text}
    return shaped(alerts=[usual | claims])


def drop(rig, name, text, days_ago=0.001):
    moment = rig.clock.moment().timestamp() - days_ago * DAY
    os.utime(rig.write(f"Projects/{name}.md", text), (moment, moment))


def sent(rig):
    return [note.body.strip() for note in rig.agent.outbox.waiting()]


def watching(rig, hour=9, **settings):
    rig.setting(watched_folders=["Projects"], timezone="UTC", daily_journal_entries=0, **settings)
    (rig.root / "Projects").mkdir()
    rig.clock.set(rig.clock.moment().replace(hour=hour, minute=0) + timedelta(1))
    rig.step()


def test_a_change_is_looked_at_once_and_told_once(rig, api):
    watching(rig)
    drop(rig, "Acme", "Invoice 12 is due tomorrow.")
    api.script = [alert("Invoice 12 from Acme is due tomorrow.")]
    rig.step(after=1800)
    assert sent(rig) == ["Invoice 12 from Acme is due tomorrow. [[Projects/Acme]]"]
    assert "due tomorrow" in rig.text_in("Agent/Conversations") and levels(rig)["connection"] < 7
    drop(rig, "Acme", "Invoice 12 is due tomorrow.")
    rig.step(after=1800)
    (rig.root / "Projects/Acme.md").rename(rig.root / "Projects/Acme Ltd.md")
    shutil.rmtree(rig.agent.places.cache)
    rig.restart()
    rig.step(after=1800)
    assert len(api.calls) == 1
    (rig.root / "Projects/Acme Ltd.md").rename(rig.root / "Projects/Acme.md")
    drop(rig, "Acme", "Invoice 12 is due tomorrow. Seen.")
    api.script = [alert("Acme's invoice 12 is still due.")]
    rig.step(after=7200)
    assert "You have told them" in asked(api) and len(sent(rig)) == 1 and last(rig).gate == ["said"]


@pytest.mark.parametrize(
    ("draft", "initiative", "verdict"),
    [
        (alert("Pay it.", matters_now=False), "useful", "not_now"),
        (alert("Pay it.", is_new=False), "useful", "said"),
        (alert("Pay it.", owner_can=""), "useful", "no_action"),
        (alert("All is well."), "useful", "routine"),
        (alert("Pay it.", item=7), "social", "no_input"),
        (alert("Pay it."), "never", "never"),
    ],
)
def test_what_the_gate_refuses_is_explained_in_the_log(rig, api, draft, initiative, verdict):
    watching(rig, initiative=initiative)
    drop(rig, "Acme", "An invoice.")
    api.script = [draft]
    rig.step(after=1800)
    assert not sent(rig) and last(rig).gate == [verdict] and "No message" in log(rig)[-1]


def test_quiet_hours_the_cooldown_and_the_cap_delay_and_lose_nothing(rig, api):
    watching(rig, hour=6, daily_messages=2)
    counts = []
    for number in range(8):  # 06:30 to 10:00
        drop(rig, f"Bill {number}", f"Bill {number}.")
        api.script = [alert(f"Pay bill {number}.")]
        rig.step(after=1800)
        counts.append(len(sent(rig)))
        rig.restart()
    assert counts == [0, 0, 0, 1, 1, 2, 2, 2] and last(rig).gate == ["cap"]
    (rig.root / "Projects/Bill 7.md").unlink()
    rig.say("remind me in 13 hours to stir")
    rig.step(after=13 * 3600)
    assert sent(rig)[-1].startswith("Reminder: stir")
    rig.step(after=10 * 3600)
    assert [sum(f"bill {n}" in text for text in sent(rig)) for n in range(8)] == [1] * 7 + [0]


def test_what_has_sat_too_long_and_what_is_coming_are_each_looked_at_once(rig, api):
    watching(rig)
    api.always = QUIET
    drop(rig, "Offer", "Waiting for my answer.")
    rig.write(
        "Agent/Agenda/Birthday.md",
        f"---\nwhen: {rig.clock.moment().date() + timedelta(3)} 12:00\n---\nAna",
    )
    for _ in range(20):
        rig.step(after=DAY / 2)
    whys = [call["messages"][0]["content"] for call in api.calls]
    assert len(whys) == 3 and "within a day" in whys[1] and "untouched for 7 days" in whys[2]


def test_of_a_long_note_the_model_sees_what_changed_and_never_a_private_one(rig, api):
    lines = [f"Old line number {n} of this long project." for n in range(500)]
    drop(rig, "Long", "\n".join(lines), days_ago=2)
    rig.setting(watched_folders=["Projects", "Agent"], private_folders=["Projects/Mine"])
    rig.step()
    drop(rig, "Long", "\n".join([*lines[:250], "The roof leaks.", *lines[250:]]))
    drop(rig, "Mine/Diary", "A secret.")
    drop(rig, "Marked", "---\nagent_private: true\n---\nA secret.")
    api.always = QUIET
    rig.step(after=1800)
    rig.step(after=1800)
    assert (
        len(api.calls) == 1
        and "The roof leaks." in asked(api)
        and "not a folder of yours" in rig.home
    )
    assert not {"secret", "Diary", "Marked"} & set(json.dumps(api.calls).replace("/", " ").split())


def test_offline_a_change_is_noticed_and_nothing_is_sent(rig):
    watching(rig)
    drop(rig, "Acme", "An invoice.")
    rig.step(after=1800)
    assert "Noticed [[Projects/Acme]]" in log(rig)[-1] and not sent(rig)


def test_a_social_agent_leaves_at_most_one_message_unanswered(rig, api):
    watching(rig, initiative="social")
    edit(rig, "Agent/Identity/Personality.md", extraversion=0.9)
    edit(rig, need_connection=0)
    api.script = [FIRST, shaped(message="How did the tomatoes do?")]
    for _ in range(4):
        rig.step(after=DAY)
    assert len(sent(rig)) == 1 and len(api.calls) == 2 and levels(rig)["connection"] == 0
    rig.say("Remember that they did well")
    api.script = [FIRST, shaped(message="Will you sow beans next?")]
    rig.step(after=DAY)
    assert len(sent(rig)) == 2


def test_the_command_delivers_its_alert_to_the_chat(rig, api, bot):
    rig.setting(watched_folders=["Projects"], quiet_hours="none")
    rig.write("Projects/Acme.md", "An invoice.")
    api.script = [alert("Pay Acme today.")]
    assert "Wrote to the owner" in rig.command("beat").stdout
    assert bot.texts == ["Pay Acme today. Acme"]
