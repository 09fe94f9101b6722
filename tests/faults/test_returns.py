"""Notes that come back, and owners who mean to repeat themselves."""

import shutil

import pytest

from tests.support.rig import section
from tests.support.servers.anthropic_api import using
from vaultagent.vault.undo import Undo

TASK = "Agent/Tasks/Soil.md"
DAY = 86_400
REMIND = "Remind me in 2 hours to dig"


def counts(rig):
    return len(rig.notes("Agent/Agenda")), len(rig.notes("Agent/Outbox"))


def backed_up(rig):
    return shutil.copytree(rig.root, rig.root.with_name("backup"))


def restore(rig, backup, whole=True, copy=shutil.copy2):
    rig.restart()
    if whole:
        shutil.rmtree(rig.root)
    shutil.copytree(backup, rig.root, dirs_exist_ok=True, copy_function=copy)


@pytest.mark.parametrize("bring", [shutil.copy2, shutil.move])
def test_a_processed_message_that_comes_back_is_put_away_unanswered(rig, bring):
    rig.capture("Remind me in 90 days to dig", "Note.md")
    rig.restart()
    rig.clock.advance(30 * DAY)
    bring(rig.root / "Inbox/Processed/Note.md", rig.root / "Inbox/Note.md")
    rig.once()
    assert counts(rig) == (1, 1) and not rig.notes("Inbox")


@pytest.mark.parametrize("days", [0, 30])
@pytest.mark.slow
def test_one_with_a_new_time_waits_on_home_until_it_is_renamed(rig, days):
    rig.capture("Remind me in 80 days to sow", "Note.md")
    rig.capture("Remind me in 90 days to dig", "Note.md")
    rig.clock.advance(days * DAY)
    back = shutil.copyfile(rig.root / "Inbox/Processed/Note 2.md", rig.root / "Inbox/Note.md")
    for _ in range(2):
        rig.restart()
        rig.once()
        assert counts(rig) == (2, 2) and "so this one waits" in rig.home
    back.rename(back.with_name("Again.md"))
    rig.once()
    assert counts(rig) == (3, 3) and not rig.notes("Inbox") and "this one waits" not in rig.home


@pytest.mark.slow
def test_the_same_words_are_heard_under_another_name_or_if_typed(rig):
    rig.capture(words := "Remind me in 90 days to dig", "Note.md")
    rig.capture(words, "Once more.md")
    rig.write("Inbox/Note.md", "")
    rig.settle()
    rig.capture(words, "Note.md")
    assert len(rig.notes("Agent/Agenda")) == 3


@pytest.mark.slow
def test_a_link_that_comes_back_leaves_a_deleted_note_deleted_until_it_is_sent_again(rig, site):
    rig.capture(text := f"{site.serve('/a')} for Sunday")
    (rig.root / rig.only_note.path).unlink()
    shutil.copy2(rig.root / "Inbox/Processed/Link.md", rig.root / "Inbox")
    rig.once()
    assert (rig.library, site.requests, rig.notes("Inbox")) == ([], ["/a"], [])
    rig.capture(text)
    rig.replace(rig.only_note.path, "for Sunday", "for Monday")
    rig.capture(text)
    assert section(rig.only_note, "your_note") == "for Monday"


@pytest.mark.parametrize("drag", [shutil.move, shutil.copy])
def test_a_library_note_in_the_inbox_is_not_read_again(rig, site, api, drag):
    rig.capture(url := site.serve("/a"))
    note, calls = rig.only_note, len(api.calls)
    drag(rig.root / note.path, rig.root / "Inbox")
    rig.once()
    rig.capture(url)
    assert (rig.only_note, site.requests, len(api.calls)) == (note, ["/a"], calls)
    assert not rig.notes("Inbox")


def test_a_library_note_in_a_private_part_of_the_inbox_stays_there(rig, site):
    rig.capture(site.serve("/a"))
    (rig.root / "Inbox/Health").mkdir()
    rig.setting(private_folders=["Inbox/Health"])
    shutil.move(rig.root / rig.only_note.path, rig.root / "Inbox/Health")
    rig.once()
    assert not rig.library and len(rig.notes("Inbox/Health")) == 1
    assert "This is a Library note" in rig.home


@pytest.mark.parametrize(
    ("whole", "copy"),
    [(True, shutil.copy2), (False, shutil.copyfile)],
    ids=["in its place, with the old times", "over it, with new times"],
)
@pytest.mark.slow
def test_a_restored_vault_repeats_nothing(rig, bot, model, whole, copy):
    rig.setting(initiative="never")
    rig.say("Remind me in 1 hour to sow")
    rig.write("Agent/Agenda/Tea.md", "---\nwhen: in 30 minutes\n---\n")
    rig.write("Inbox/A.md", REMIND)
    rig.write("Inbox/B.md", "What are the beds made of?")
    rig.write(TASK, "Write up my soil.\n")
    rig.write("Agent/Outbox/Mine.md", "Milk.")
    rig.agent.outbox.tell("News", "The news.", "one")
    rig.agent.unanswered.post("Are the beds clay?", "inbox", "abc123")
    backup = backed_up(rig)
    rig.once()
    rig.step(after=3 * 3600)
    assert sum("Reminder" in text for text in bot.texts) == 3
    rig.step(after=9 * DAY)
    rig.once()
    texts, result = list(bot.texts), rig.note(TASK).get("agent_result")
    model.calls.clear()
    restore(rig, backup, whole, copy)
    shutil.rmtree(rig.agent.paths.cache)
    rig.restart()
    rig.once()
    # A sleep makes again the memories that the restore took away.
    awake = [call for call in model.calls if "journal" not in str(call.get("output_config"))]
    assert (bot.texts, awake) == (texts, [])
    assert rig.note(TASK).get("agent_status") == "done" and "come back" in rig.note(TASK).body
    assert rig.note(TASK).get("agent_result") == ("" if whole else result)
    rig.step(after=3 * 3600)
    assert bot.texts == texts
    record = (rig.agent.paths.state / "handled.jsonl").read_text().lower()
    assert not [word for word in ("soil", "dig", "milk", "tea", "news") if word in record]


@pytest.mark.parametrize("path", ["Inbox/A.md", TASK])
@pytest.mark.parametrize("whole", [True, False], ids=["in its place", "over it"])
@pytest.mark.slow
def test_a_reminder_that_a_restore_took_away_still_rings_once_and_on_time(rig, bot, path, whole):
    rig.write(path, REMIND)
    backup = backed_up(rig)
    rig.once()
    rig.clock.advance(3600)
    restore(rig, backup, whole, shutil.copyfile)
    rig.once()
    before = len(bot.texts)
    rig.step(after=3660)
    assert [text[:13] for text in bot.texts[before:]] == ["Reminder: dig"]
    assert sum("Reminder" in text for text in bot.texts) == 1


@pytest.mark.slow
def test_a_task_that_is_reopened_or_written_anew_is_done_and_told_again(rig, bot, model):
    rig.setting(initiative="never")
    rig.write(TASK, words := "Write up my soil.\n")
    rig.once()
    rig.replace(TASK, "agent_status: done", "agent_status: open")
    rig.once()
    rig.clock.advance(DAY)
    rig.write(TASK, words)
    rig.once()
    assert (sum("Done" in text for text in bot.texts), len(rig.notes("Agent/Notes"))) == (3, 3)
    rig.write(TASK, words)
    rig.once()
    assert len(rig.notes("Agent/Notes")) == 3
    rig.replace(TASK, "agent_status: done", "agent_status: open")
    rig.once()
    assert len(rig.notes("Agent/Notes")) == 4


@pytest.mark.slow
def test_a_reminder_that_is_reopened_or_written_anew_rings_again(rig, bot):
    rig.write(path := "Agent/Agenda/Tea.md", text := "---\nwhen: in 5 minutes\n---\n")
    rig.once()
    rig.step(after=400)
    rig.replace(path, "agent_status: done", "agent_status: open")
    rig.step(after=60)
    rig.replace(path, "5 minutes", "20 minutes")
    rig.once()
    rig.step(after=1300)
    rig.write(path, text.replace("5", "30"))
    rig.once()
    rig.step(after=1900)
    assert sum("Reminder" in one for one in bot.texts) == 4


@pytest.mark.slow
def test_what_was_undone_stays_undone_until_it_is_asked_for_again(rig, model):
    rig.write(TASK, "Write up my soil.\n")
    rig.once()
    rig.capture(REMIND, "Note.md")
    for _ in range(2):
        undo = Undo(rig.agent.vault, rig.agent.writer)
        undo.revert(next(job for job in undo.jobs() if job.kind in ("task", "turn")))
    shutil.copy2(rig.root / "Inbox/Processed/Note.md", rig.root / "Inbox")
    rig.once()
    assert not rig.notes("Agent/Agenda") and not rig.notes("Agent/Notes")
    rig.replace(TASK, "agent_status: declined", "agent_status: open")
    rig.capture(REMIND, "Note.md")
    assert (len(rig.notes("Agent/Agenda")), len(rig.notes("Agent/Notes"))) == (1, 1)


def test_the_record_outlasts_a_torn_line_and_drops_what_is_old(rig):
    handled, file = rig.agent.handled, rig.agent.paths.state / "handled.jsonl"
    handled.add("old")
    file.write_bytes(file.read_bytes() + b'["ab')
    rig.clock.advance(300 * DAY)
    handled.add("new")
    rig.clock.advance(101 * DAY)
    rig.restart()
    assert rig.agent.handled.last("old")
    rig.agent.handled.expire()
    assert rig.agent.handled.last("new") and not handled.last("old")


@pytest.mark.slow
def test_a_proposal_that_comes_back_ticked_is_not_carried_out_again(rig, api):
    rig.write("Plan.md", "Dig.\n")
    api.script = [using(("edit_note", {"note": "Plan", "new": "Sow."}))]
    rig.say("Will you add to my plan?")
    (note,) = rig.notes("Agent/Proposals")
    for name in (note.path, note.path, note.path.replace(".md", " 2.md")):
        rig.write(name, note.text.replace("- [ ]", "- [x]", 1))
        rig.once()
        assert rig.note("Plan.md").text.count("Sow.") == 1


def test_a_recording_that_comes_back_is_not_listened_to_again(rig):
    for name in ("Memo", "Memo 2"):
        rig.write(f"Inbox/Voice/{name}.ogg", b"OggS, cut short")
        rig.once()
        rig.once()
    assert (len(rig.notes("Agent/Arrivals")), len(rig.notes("Agent/Outbox"))) == (1, 1)
    assert len(list(rig.root.glob("Inbox/Processed/Voice/*"))) == 2
