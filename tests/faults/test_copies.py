"""What sync leaves beside a note."""

import pytest

from tests.support.servers.anthropic_api import shaped
from vaultagent.library.captures.capture import link_capture
from vaultagent.vault.disk.copy_names import originals_of

ENDINGS = (" 2", " (1)", "-DESKTOP-AB12", " (conflict 2031-04-05 08.15)", "-MacBook Air de Ana")
TASK = "Agent/Tasks/Soil.md"
DAY = 86_400


def copy(rig, path, raw=None, endings=ENDINGS):
    raw = rig.note(path).raw if raw is None else raw
    return [rig.write(path.replace(".md", f"{ending}.md"), raw) for ending in endings]


def rung(bot):
    return [text for text in bot.texts if "Reminder" in text or "Recordatorio" in text]


@pytest.mark.parametrize(
    "name",
    [
        *(f"Plan 7{ending}" for ending in ENDINGS),
        *("Plan 7(1)", "Plan 7 [Conflict]", "Plan 7_conf(1)", "Plan 7-OFFICE7", "Plan 7-PC-2"),
        *("Plan 7 (Case Conflict 1)", "Plan 7_conflict-20310405-081500", "Plan 7 (1) 2"),
        *("Plan 7 - Copy (2)", "Plan 7 copy 2", "Plan 7 - copia", "Copia de Plan 7"),
        *("Plan 7 (conflicto de mayúsculas)", "Plan 7-thinkpad"),
    ],
)
def test_the_names_of_copies(name):
    assert "A/Plan 7.md" in [one.path for one in originals_of(f"A/{name}.md")]


@pytest.mark.parametrize("name", ["Plan 1", "Taxes 2031", "Plan (draft)", "Plan - Rome", "2"])
def test_names_that_no_sync_service_gives(name):
    assert not originals_of(f"A/{name}.md")


@pytest.mark.parametrize("late", [False, True], ids=["before it rings", "afterwards"])
@pytest.mark.slow
def test_a_reminder_rings_once(rig, bot, late):
    rig.say("Remind me to call Ana in 10 minutes")
    (note,) = rig.notes("Agent/Agenda")
    rig.step(after=700 * late)
    copies = copy(rig, note.path, note.raw)
    rig.step(after=700)
    assert len(rung(bot)) == 1 and rig.home.count("says the same as") == len(copies)
    assert {file.read_bytes() for file in copies} == {note.raw}
    (rig.root / note.path).unlink()
    rig.restart()
    rig.step(after=DAY)
    assert len(rung(bot)) == 1


@pytest.mark.slow
def test_a_repeat_goes_on_once_a_day_and_a_copy_stands_in_for_a_deleted_original(rig, bot):
    rig.say("Recuérdame cada día a las 8 que riegue")
    (note,) = rig.notes("Agent/Agenda")
    copy(rig, note.path, endings=[" 2"])
    for _ in range(2):
        rig.step(after=DAY)
    (rig.root / note.path).unlink()
    rig.step()
    assert len(rung(bot)) == 2
    rig.step(after=DAY)
    assert len(rung(bot)) == 3


@pytest.mark.slow
def test_namesakes_that_say_something_else_all_ring(rig, bot):
    for name, text in {
        "Pill": "---\nwhen: in 1 hour\n---\nTake it.",
        "Pill 2": "---\nwhen: in 2 hours\n---\nTake it.",
        "Pill (1)": "---\nwhen: in 1 hour\n---\nGive the dog his.",
        "Rent": "---\nwhen: in 1 hour\n---\n",
        "Rent-garage": "---\nwhen: in 1 hour\n---\n",
        "Chapter 2": "---\nwhen: in 1 hour\n---\nRead it.",
        "Chapter 3": "---\nwhen: in 1 hour\n---\nRead it.",
    }.items():
        rig.write(f"Agent/Agenda/{name}.md", text)
    rig.once()
    rig.step(after=3 * 3600)
    assert len(rung(bot)) == 7


@pytest.mark.slow
def test_a_task_runs_once_whenever_its_copies_come(rig, model):
    rig.write(TASK, words := "Write up my soil.\n")
    copies = copy(rig, TASK, endings=ENDINGS[:2])
    rig.once()
    calls = len(model.calls)
    rig.clock.advance(600)
    copies += copy(rig, TASK, words, ENDINGS[2:])
    rig.once()
    assert rig.note(TASK).get("agent_status") == "done" and len(model.calls) == calls == 6
    assert {file.read_text() for file in copies} == {words}
    rig.write("Agent/Tasks/Soil 3.md", "Write up the neighbour's soil.\n")
    rig.once()
    assert rig.note("Agent/Tasks/Soil 3.md").get("agent_status") == "done"


def test_the_finished_one_counts_if_sync_left_the_name_to_the_older_version(rig, api):
    done = "---\nagent_status: done\n---\nWrite up my soil.\n\n> [!info] 2031-04-05 08:15\n> Done\n"
    rig.write(TASK, "Write up my soil.\n")
    copy(rig, TASK, done, ["-LAPTOP-9"])
    rig.once()
    assert not api.calls and rig.note(TASK).text == "Write up my soil.\n"


@pytest.mark.slow
def test_older_copies_of_a_task_stay_quiet_once_its_question_is_answered(rig, model):
    model.script = [shaped(decision="ask", message="Which bed?", title="", find_out=[])]
    rig.write(TASK, "Write up my soil.\n")
    rig.once()
    copy(rig, TASK, endings=[" 2"])
    copy(rig, TASK, "Write up my soil.\n", [" (1)"])
    rig.write(TASK, rig.note(TASK).text + "The north one.")
    rig.once()
    assert (len(model.calls), len(rig.notes("Agent/Notes"))) == (1 + 6, 1)


@pytest.mark.parametrize("own", [False, True], ids=["the agent's", "the owner's"])
@pytest.mark.slow
def test_a_message_is_sent_once(rig, bot, own):
    if own:
        rig.write("Agent/Outbox/News.md", "The news.")
    else:
        rig.agent.outbox.tell("News", "The news.", "one")
    (note,) = rig.notes("Agent/Outbox")
    copy(rig, note.path, endings=ENDINGS[:2])
    rig.once()
    copy(rig, note.path, note.raw, ENDINGS[2:])
    rig.once()
    rig.restart()
    rig.step(after=2 * DAY)
    rig.step(after=60)
    assert bot.texts == ["The news."]
    assert len(rig.notes("Agent/Outbox")) == len(ENDINGS) * own


def test_a_waiting_message_is_answered_once(rig, api):
    rig.agent.unanswered.post("Why is clay wet?", "inbox", "abc123")
    (note,) = rig.notes("Agent/Messages")
    copy(rig, note.path, endings=ENDINGS[:2])
    rig.once()
    calls = len(api.calls)
    copy(rig, note.path, note.raw, ["", *ENDINGS[2:]])
    rig.once()
    assert (len(api.calls), len(rig.notes("Agent/Outbox"))) == (calls, 1)
    assert not rig.notes("Agent/Messages")


@pytest.mark.parametrize("first", ["Note", "Note 2"])
def test_an_inbox_note_is_heard_once_whichever_comes_first(rig, first):
    rig.capture(words := "Recuérdame mañana que riegue", f"{first}.md")
    copy(rig, "Inbox/Note.md", words, ["", *ENDINGS])
    rig.write("Inbox/Note 3.md", "Recuérdame mañana que pode")
    rig.once()
    assert sorted(note.body for note in rig.notes("Agent/Agenda")) == ["pode\n", "riegue\n"]
    waiting = {note.path for note in rig.notes("Inbox")}
    assert waiting == {"Inbox/Note.md", f"Inbox/{first}.md"}  # they may be meant again
    assert (len(rig.notes("Agent/Outbox")), len(rig.notes("Inbox/Processed"))) == (
        2,
        8 - len(waiting),
    )


def test_a_seed_and_an_intention_count_once(rig):
    rig.write(seed := "Agent/Seeds/Clay.md", "Why clay holds water.\n")
    copy(rig, seed)
    rig.write(seed, f"{rig.note(seed).text}\n- 2031-04-05 A thought. ^r-abcd1234\n")
    copy(rig, goal := rig.agent.kit.intentions.add("Learn about clay", "abc123", outside=False))
    assert [one.path for one in rig.agent.heartbeat.seeds.folder.notes()] == [seed]
    assert [one.path for one in rig.agent.kit.intentions.open()] == [goal]


@pytest.mark.slow
def test_a_copy_stays_quiet_when_its_original_is_then_put_off(rig, bot):
    rig.write(path := "Agent/Agenda/Tea.md", "---\nwhen: in 1 hour\n---\n")
    rig.once()
    copy(rig, path, endings=[" 2"])
    rig.once()
    rig.replace(path, "1 hour", "5 hours")
    rig.restart()
    rig.once()
    rig.step(after=2 * 3600)
    assert not rung(bot) and "an earlier version of" in rig.home
    rig.step(after=4 * 3600)
    assert len(rung(bot)) == 1


@pytest.mark.slow
def test_a_queued_link_is_read_once(rig, site):
    rig.agent.intake.submit([link_capture(site.serve("/a"))])
    (note,) = rig.queue
    copy(rig, note.path, endings=ENDINGS[:2])
    rig.once()
    copy(rig, note.path, note.raw, ENDINGS[2:])
    rig.once()
    assert rig.only_note and site.requests == ["/a"]


def test_an_arrival_is_acted_on_once(rig, bot):
    head = "agent_id: abc123\nagent_channel: telegram"
    rig.write(
        path := "Agent/Arrivals/telegram abc123.md", text := f"---\n{head}\n---\n/seed Clay\n"
    )
    copy(rig, path, endings=ENDINGS[:2])
    rig.once()
    (seed,) = rig.notes("Agent/Seeds")
    (rig.root / seed.path).unlink()
    copy(rig, path, text, ["", *ENDINGS[2:]])
    rig.once()
    assert (len(bot.texts), rig.notes("Agent/Seeds"), rig.notes("Agent/Arrivals")) == (1, [], [])
