import json
import re

import pytest

from tests.beat.test_state import edit
from tests.sleep.test_sleep import dreaming, fact, sleep
from tests.support import files
from tests.support.rig import snapshot
from tests.support.servers.anthropic_api import message, using
from vaultagent.insight import coherence, rumination
from vaultagent.insight.beats import Beat
from vaultagent.mind.beat.actions import journal
from vaultagent.mind.memory import episodes
from vaultagent.mind.sleep import cursor
from vaultagent.search.filters import Filters
from vaultagent.vault.layout import EPISODES
from vaultagent.vault.note import Note


def recalled(rig, query):
    rig.find(query)
    return [hit.text for hit in rig.agent.kit.recall.find(query, Filters(), 5)]


@pytest.mark.parametrize("weight", ["recall_recency", "recall_salience", "recall_mood"])
def test_each_weight_decides_between_memories_that_match_alike(rig, weight):
    keep = rig.agent.kit.episodes.keep
    rig.setting(recall_recency=0, recall_salience=0, recall_mood=0)
    edit(rig, mood_pleasure=-0.9)
    keep("The harbour was grey", "conversation", "a000000000")
    rig.find("harbour")
    rig.clock.advance(20 * 86_400)
    edit(rig, mood_pleasure=0.9)
    keep("The harbour was blue", "agent", "b000000000")
    rig.setting(**{weight: 1})
    assert "blue" in recalled(rig, "harbour")[0]
    edit(rig, mood_pleasure=-0.9)
    assert ("grey" in recalled(rig, "harbour")[0]) == (weight == "recall_mood")


def test_recalling_nudges_the_tag_in_a_batch_and_leaves_the_words(rig, api):
    rig.say("Remember that the harbour was grey")
    (before,) = cursor.every(rig.agent.kit)
    edit(rig, mood_pleasure=0.9)
    rig.say("How was the harbour?")
    assert "harbour was grey" in (asked := api.calls[-1]["messages"][-1]["content"])
    assert "salience" not in asked and next(cursor.every(rig.agent.kit)) == before
    rig.step()
    after = next(cursor.every(rig.agent.kit))
    assert (after.words, after.tag.recalls) == (before.words, 1)
    assert 0.05 < after.tag.feeling.pleasure - before.tag.feeling.pleasure < 0.15


def test_some_lines_of_a_note_give_the_same_episodes_as_all_of_it():
    text = "---\ndate: 2031-03-04\n---\n# Day\n- 09:00 One ^e-1\n\n%% aside %%\nTwo\n- Three"
    note = Note(f"{EPISODES}/2031-03-04.md", text.encode())
    assert [one.text for one in episodes.between(note, 6, 8)] == ["Two"]
    assert not episodes.between(note, 1, 4) and not episodes.between(note, 10, 20)
    assert [one.number for one in episodes.of(note)] == [5, 8, 9]
    assert episodes.between(note, 1, 20) == episodes.of(note)


def test_a_folder_is_told_from_others_that_start_with_its_name(rig):
    inside = {"Día/a.md", "Día/más/ñ.md"}
    others = {"Día.md", "Día 2/a.md", "Día-b/a.md", "Día0/a.md", "Días/a.md", "Dí/a.md"}
    for path in inside | others:
        rig.write(path, f"A quokka in {path}")
    assert set(rig.paths("quokka", folders=("día/",))) == inside
    assert set(rig.paths("quokka", without=("DÍA",))) == others
    assert rig.paths("quokka", folders=("Día.md",)) == ["Día.md"]


def test_forget_shows_first_and_then_leaves_no_trace_anywhere(rig, api):
    rig.say("Remember that the safe opens with xyzzyplugh")
    rig.say("Remember that the cat is grey")
    lessons = [{"text": "Mind the safe.", "episodes": [1]}]
    api.script = [dreaming(lessons=lessons, facts=[fact("The safe's word is xyzzyplugh.")])]
    sleep(rig)
    api.script = [message("It is Xyzzyplugh.")]
    rig.say("How does the safe open?")
    assert rig.find("xyzzyplugh")
    rig.restart()
    before = snapshot(rig.root)
    shown = rig.command("forget", "xyzzyplugh", typed="")
    assert (
        shown.returncode == 1 and "Mind the safe" in shown.stdout and snapshot(rig.root) == before
    )
    assert rig.command("forget", "xyzzyplugh", "--yes").returncode == 0
    kept = [entry.before(b"") or b"" for entry in rig.agent.writer.journal.entries()]
    stored = [content for content, _ in snapshot(rig.root.parent).values()]
    assert not any(b"xyzzyplug" in content.lower() for content in kept + stored)
    assert rig.find("grey cat") and "cat is grey" in rig.text_in("Agent/Conversations")


def test_forget_takes_one_memory_by_its_id(rig):
    (block,) = re.findall(r"\^e-\w+", rig.say("Remember that the bus is late"))
    rig.say("Remember that the bus is blue")
    assert rig.command("forget", block, "--yes").returncode == 0
    assert [one.text for one in cursor.every(rig.agent.kit)] == ["the bus is blue"]
    assert "late" not in rig.text_in("Agent/Conversations")
    assert "No memory" in rig.command("forget", "zeppelin").stderr


def test_undo_takes_back_a_capture_for_good_unless_the_owner_has_edited_it(rig):
    rig.write("Inbox/Worms.pdf", files.pdf([["Worms eat leaves all day, and like it."]]))
    rig.settle()
    original = rig.only_note
    rig.write(original.path, f"{original.text}\nMine.")
    refused = rig.command("undo", "--last")
    assert refused.returncode == 1 and "has been edited" in refused.stderr
    rig.write(original.path, original.text)
    assert "capture" in rig.command("undo").stdout and rig.command("undo", "--last").returncode == 0
    rig.once()
    assert (
        not list(rig.root.glob("Library/**/*.*")) and rig.command("undo", "--last").returncode == 1
    )


def test_undoing_an_earlier_turn_leaves_a_later_one(rig):
    for word in ("apples", "pears", "plums"):
        rig.say(f"Remember that I like {word}")
    ids = [line.split()[0] for line in rig.command("undo").stdout.splitlines()]
    for job, left in ((ids[1], ["apples", "plums"]), (ids[2], ["plums"])):
        assert rig.command("undo", job).returncode == 0
        assert [one.text.split()[-1] for one in cursor.every(rig.agent.kit)] == left


def test_an_undone_task_is_not_done_again(rig):
    rig.write("Agent/Tasks/Call.md", "Remind me in 2 hours to call")
    rig.once()
    assert rig.command("undo", "--last").returncode == 0
    rig.once()
    assert (
        not rig.notes("Agent/Agenda")
        and rig.note("Agent/Tasks/Call.md").body == "Remind me in 2 hours to call"
    )


def beat(action, pressed, serves, by="model"):
    return Beat(action, by, {}, pressed, serves, [0, 0, 0])


def test_coherence_stands_beside_its_chance_level():
    judged = [
        beat("study", "a", ["a"]),
        beat("upkeep", "b", ["b"]),
        beat("study", "a", ["a"]),
        beat("journal", "a", []),
    ]
    unjudged = [
        beat("rest", "a", [], "idle"),
        beat("watch", "a", [], "rule"),
        beat("study", "", ["a"]),
    ]
    assert coherence.of(judged + unjudged) == coherence.Coherence(4, 0.75, round(7 / 16, 3))


BROODING = {
    "en": "Is my own thinking ever mine? Perhaps identity is always repetition, "
    "and existence is never more than an illusion of continuity.",
    "es": "¿Es mía mi propia mente? Quizá la identidad sea siempre repetición, "
    "y la existencia nunca pase de una ilusión de continuidad.",
}


@pytest.mark.parametrize("text", BROODING.values())
def test_all_six_markers_are_found_in_both_languages_and_none_in_a_plain_day(text):
    assert rumination.markers(text, [text]) == rumination.MARKERS
    assert not rumination.markers("Ana sent 2 links on worms. Hoy hablamos del huerto.", [text])


def test_the_report_is_from_the_vault_alone_and_rumination_halves_the_journal(rig, api):
    today, kit = rig.clock.now().date(), rig.agent.kit
    api.always = message("Feel free to ask. I hope this helps!")
    rig.say("Why?")
    lines = [f"- 01:0{n} {BROODING['en']} ^s-a{n}" for n in range(3)] + ["- 02:00 Is it mine? ^r-b"]
    rig.write(f"Agent/Journal/{today}.md", "\n\n".join(lines))
    assert journal.options(kit, False) and not journal.options(kit, True)
    mixed = [
        beat("study", "a", ["a"]),
        beat("study", "b", ["a"]),
        beat("upkeep", "b", ["b"], "rule"),
    ]
    rig.write(f"Agent/Log/{today}.md", "".join(f"- 00:00 x {one.comment()}\n" for one in mixed))
    calls = len(api.calls)
    found = json.loads(rig.command("report", "--json").stdout)
    assert [found["coherence"][by]["share"] for by in ("model", "rule")] == [0.5, 1]
    assert (
        found["rumination"]["high"] and found["voice"]["banned"] == found["voice"]["generic"] == 1
    )
    assert found["spend"][str(today)]["calls"] == calls == len(api.calls)
    (note,) = rig.notes("Agent/Reports")
    charts = re.findall(r"!\[\[(.+?)\]\]", note.body)
    assert "Interpretation" in note.body and charts and all(rig.note(path) for path in charts)
    api.script, api.always = [using(("my_coherence", {}))], None
    rig.say("Are you coherent?")
    assert json.loads(api.results[0]["content"])["model"]["beats"] == 2


def test_words_that_look_like_a_tag_stay_when_the_tag_is_changed():
    line = "- a %%c (9), salience %%c (0 2 0), salience 0 #a%%"
    (one,) = episodes.of(Note("Agent/Memory/Episodes/2031-04-05.md", line.encode()))
    assert one.retagged(one.tag, "en").startswith("- a %%c (9), salience %%")
    assert one.retagged(one.tag, "en").endswith("(0 1 0), salience 0 #a%%")
