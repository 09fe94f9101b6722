import json
import re
import shutil

import pytest

from tests.support.faults import write_points
from tests.support.servers.anthropic_api import error, message, shaped
from vaultagent.mind.tasks.results import owners_words
from vaultagent.mind.tasks.task_notes import TaskNotes
from vaultagent.vault.markup import properties
from vaultagent.vault.note import Note
from vaultagent.vault.undo import Undo

TASK, RESULT = "Agent/Tasks/Soil.md", "Agent/Notes/My soil.md"
FIRST = "The beds are clay [[Beds]]. Clay drains slowly in winter.\n\nMulch helps it a good deal."
SHORT = "The beds are clay, which drains slowly [[Beds]]."


@pytest.fixture
def done(rig, api):
    rig.write("Beds.md", "The beds are clay. Gypsum costs nine euros.")
    rig.write(TASK, "Write up my soil from [[Beds]].\n\n- [ ] read it")
    api.script = [shaped(decision="do", title="My soil"), message(FIRST)]
    rig.once()
    api.calls.clear()
    api.script = [message(SHORT)]
    return rig.note(RESULT)


def add(rig, line):
    rig.write(TASK, f"{rig.note(TASK).text}{line}\n")


def ask(rig, line="make it shorter"):
    add(rig, line)
    rig.once()
    rig.once()


def undo_last(rig):
    undoing = Undo(rig.agent.vault, rig.agent.writer)
    undoing.revert(next(job for job in undoing.jobs() if job.kind == "task"))


def test_a_line_under_a_finished_task_revises_its_result_after_the_quiet(rig, api, done):
    add(rig, "make it shorter")
    rig.settle()
    assert rig.note(RESULT) == done
    rig.step(after=30)
    (result,) = rig.notes("Agent/Notes")
    assert result.path == RESULT and "which drains" in result.body and "Mulch" not in result.body
    (prompt,) = api.prompts
    assert all(one in prompt for one in ("Mulch helps", "nine euros", "make it shorter"))
    assert "Written for" not in prompt and "## Sources" not in prompt
    task = rig.note(TASK)
    assert (task.get("agent_status"), task.get("agent_attempts")) == ("done", "")
    assert task.body.rstrip().endswith("> Revised: [[Agent/Notes/My soil]]")


def test_undo_takes_a_revision_back_for_good_and_then_the_task(rig, api, done):
    ask(rig)
    undo_last(rig)
    rig.once()
    assert (rig.note(RESULT), len(api.calls)) == (done, 1)
    assert rig.note(TASK).get("agent_status") == "done"
    undo_last(rig)
    rig.once()
    assert not rig.notes("Agent/Notes") and rig.note(TASK).get("agent_status") == "declined"


def test_the_owners_words_outlive_every_revision(rig, api, done):
    query = "```dataview\nLIST FROM #soil\n```"
    rig.replace(RESULT, "in winter.", f"in winter. I dug it in May. See [[beds]].\n\n{query}")
    rig.replace(RESULT, "---\n", "---\nmine: 1 # keep\n")

    def typing(handler):
        rig.write(RESULT, f"{rig.note(RESULT).text}\nAsk Ana about lime.\n")
        message(f"{SHORT} I dug it in May. See [[beds]].")(handler)

    api.script = [typing, message("It is clay [[Beds]].")]
    ask(rig)
    text, own = rig.note(RESULT).text.split("## Your own words")
    assert "I dug it in May." in text and "I dug" not in own and "mine: 1 # keep" in text
    assert query in own and "Ask Ana about lime." in own and "Mulch" not in text + own
    assert "They are kept at the end" in rig.note(TASK).body
    ask(rig, "Shorter still")
    body = rig.note(RESULT).body
    assert [body.count(one) for one in (query, "I dug it in May.", "Ask Ana", "which")] == [
        1,
        1,
        1,
        0,
    ]
    assert "make it shorter" not in api.prompts[1]


def test_renaming_a_cited_source_makes_no_sentence_the_owners():
    body = "It is clay [[Library/Beds#^4f2a9c|Beds]]. It drains slowly."
    read = Note.of(RESULT, body)
    assert owners_words(Note.of(RESULT, body.replace("Library/Beds", "My beds")), read) == []
    assert len(owners_words(Note.of(RESULT, body.replace("4f2a9c", "mine")), read)) == 1


@pytest.mark.parametrize(
    ("to", "told"), [("Agent/Notes/Earth.md", "Revised: "), ("Mine/Earth.md", "as a new note")]
)
def test_it_follows_a_result_and_writes_only_in_its_own_folders(rig, api, done, to, told):
    rig.write(to, done.raw)
    (rig.root / RESULT).unlink()
    ask(rig)
    (result,) = rig.notes("Agent/Notes")
    assert "which drains" in result.body and "Mulch helps" in api.prompts[0]
    assert rig.note(TASK).get("agent_result") == f"[[{result.path[:-3]}]]"
    assert told in rig.note(TASK).body and (result.path == to or rig.note(to).raw == done.raw)


def test_a_deleted_result_is_written_again_and_a_private_one_is_not_read(rig, api, done):
    (rig.root / RESULT).unlink()
    ask(rig)
    (result,) = rig.notes("Agent/Notes")
    assert "was gone" in rig.note(TASK).body and "make it shorter" in api.prompts[0]
    rig.write(result.path, properties.splice(result.text, {"agent_private": True}))
    ask(rig, "Add a table")
    assert len(api.calls) == 1 and "The result is private" in rig.note(TASK).body


def test_a_mended_typo_a_tick_thanks_and_a_remark_change_nothing(rig, api, done):
    rig.replace(TASK, "Write up my soil", "Write up our soil")
    rig.replace(TASK, "[ ]", "[x]")
    ask(rig, "Thanks!")
    assert api.calls == []
    api.script = [shaped(asks_for_a_change=False)]
    ask(rig, "Sent to Ana on Monday")
    assert (rig.note(RESULT), len(api.calls)) == (done, 1)
    assert rig.note(TASK).body.endswith("Sent to Ana on Monday\n")
    api.script = [shaped(asks_for_a_change=True), message(SHORT)]
    ask(rig, "Ana finds it wordy")
    assert "which drains" in rig.note(RESULT).body


@pytest.mark.parametrize("reply", ["I cannot do that.", "Sure, I have shortened it.", FIRST, None])
def test_a_failed_revision_leaves_the_result_and_is_not_tried_again(rig, api, done, reply):
    api.script = [message(reply) if reply else message("", "refusal")]
    ask(rig)
    assert (rig.note(RESULT), len(api.calls)) == (done, 1)
    assert "Not revised" in rig.note(TASK).body and "Not revised" in rig.home
    assert rig.note(TASK).holds_outside_text == (reply == "I cannot do that.")


def test_a_revision_waits_for_a_model_that_is_down(rig, api, done):
    api.script, api.always = [], error(400, "invalid_request_error", "credit balance is too low")
    ask(rig)
    assert rig.note(RESULT) == done and "Waiting for a model" in rig.home
    api.script = [message(SHORT)]
    rig.restart()
    rig.once()
    assert "which drains" in rig.note(RESULT).body and not rig.note(TASK).get("agent_error")


def test_a_new_section_alone_is_added_and_replaces_nothing(rig, api, done):
    api.script = [message("## Costes\n\nEl yeso cuesta nueve euros [[Beds]].")]
    ask(rig, "añade un apartado sobre costes")
    body = rig.note(RESULT).body
    assert body.index("Mulch helps") < body.index("## Costes") < body.index("## Sources")


def test_a_line_that_is_added_meanwhile_is_the_next_request(rig, api, done):
    def typing(handler):
        add(rig, "Add the price")
        message(SHORT)(handler)

    api.script = [typing, message(f"{SHORT} Gypsum costs nine euros.")]
    ask(rig)
    assert "nine euros" in rig.note(RESULT).body and rig.note(TASK).body.count("Revised:") == 2


@pytest.mark.parametrize("undone", [False, True])
def test_a_crash_after_the_write_gives_one_revision(rig, api, done, monkeypatch, undone):
    def crash(*_):
        raise OSError("killed")

    with monkeypatch.context() as patched:
        patched.setattr(TaskNotes, "append_revision", crash)
        add(rig, "make it shorter")
        with pytest.raises(OSError, match="killed"):
            rig.agent.tasks.work_on(TASK, lambda _: None)
    if undone:
        undo_last(rig)
    rig.restart()
    rig.once()
    assert (len(api.calls), rig.note(RESULT) == done) == (1, undone)
    assert rig.note(TASK).body.count("[!info]") == 2
    assert rig.text_in("Agent/Outbox").count("Revised:") == 1


def test_a_copy_or_a_restored_note_is_not_revised_again(rig, api, done):
    add(rig, "make it shorter")
    asking = rig.note(TASK).raw
    rig.once()
    rig.write("Agent/Tasks/Soil (1).md", asking)
    rig.once()
    shutil.move(rig.root / "Agent/Tasks/Soil (1).md", rig.root / TASK)
    rig.write(RESULT, done.raw)
    rig.once()
    assert (rig.note(RESULT), len(api.calls)) == (done, 1)
    assert "has come back" in rig.note(TASK).body


def test_under_a_task_of_the_release_only_a_new_line_counts(rig, api):
    head = 'agent_status: done\nagent_read: abc\nagent_result: "[[Agent/Notes/My soil]]"'
    outcome = "> [!info] 2026-01-02 10:00\n> Done: [[Agent/Notes/My soil]]"
    rig.write(TASK, f"---\n{head}\n---\nWrite up my soil.\n\n{outcome}\n\nAdd the worms\n")
    old = rig.write(RESULT, "---\ntitle: My soil\nagent_id: abc\n---\nClay, say I.\n").read_text()
    rig.once()
    assert api.calls == []
    api.script = [message("Clay.")]
    ask(rig)
    assert "worms" not in json.dumps(api.calls) and "Clay, say I." in api.prompts[0]
    assert rig.note(RESULT).text == old and "Clay." in rig.note("Agent/Notes/My soil 2.md").body


@pytest.mark.slow
def test_a_kill_at_any_write_of_the_task_or_its_result_gives_one_revision(rig, api, done, tmp_path):
    add(rig, "make it shorter")
    api.script, api.always, once = [], message(SHORT), ("run", "--once")
    rig.restart()
    folders = (rig.root, rig.agent.paths.state, rig.agent.paths.cache)
    saved = [shutil.copytree(one, tmp_path / f"saved {at}") for at, one in enumerate(folders)]
    points = write_points.run(rig.root, once)[1]
    own = [at for at, one in enumerate(points, 1) if re.match("after.*(Tasks|Notes|Outbox)/", one)]
    assert len(own) >= 4
    for point in own:
        for folder, copy in zip(folders, saved, strict=True):
            for entry in folder.iterdir():
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
            shutil.copytree(copy, folder, dirs_exist_ok=True)
        api.calls.clear()
        assert write_points.run(rig.root, once, point)[0] != 0
        assert write_points.run(rig.root, once)[0] == 0
        told = [
            text.count("Revised:") for text in (rig.note(TASK).body, rig.text_in("Agent/Outbox"))
        ]
        assert (told, len(api.calls)) == ([1, 1], 1), points[point - 1]
        assert ["which drains" in note.body for note in rig.notes("Agent/Notes")] == [True]
