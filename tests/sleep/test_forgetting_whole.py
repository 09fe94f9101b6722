"""After `forget`, only the owner's own files hold the words, and those are not recalled."""

import base64
import json
import os
import re
import shutil

import pytest

from tests.sleep.test_forgetting import forget
from tests.support.faults import write_points
from tests.support.rig import Rig
from tests.support.servers.anthropic_api import message, using
from vaultagent.mind.beat import dated_lines
from vaultagent.mind.beat.actions import study
from vaultagent.mind.beat.actions.watched_note import Watched

FORGET = ("forget", "zanzibar", "--yes")


def holders(*folders):
    """The journal keeps notes in base64."""
    found = []
    for folder in folders:
        for file in (one for one in folder.rglob("*") if one.is_file()):
            raw = file.read_bytes()
            kept = re.findall(rb'"before_base64": "([^"]+)"', raw)
            texts = [file.name.encode(), raw, *map(base64.b64decode, kept)]
            if any(b"zanzibar" in text.lower() for text in texts):
                found.append(file.relative_to(folder).as_posix())
    return sorted(found)


@pytest.fixture
def lived(rig):
    rig.write("Diary.md", "I slept well. The money is in Zanzibar. Then I\nwalked the dog.\n")
    rig.capture("Remember that the spare key is in Zanzibar", "Key.md")
    rig.capture("Where is the spare key?", "Question.md")
    rig.say("Remind me to ring Zanzibar tomorrow at 10")
    rig.once()
    assert "Zanzibar" in rig.home and rig.find("zanzibar")
    rig.restart()
    return rig


def test_no_file_of_the_agents_holds_the_words_and_the_owners_are_named(lived, tmp_path):
    moved = Rig(lived.root.rename(tmp_path / "renamed"))
    done = moved.command(*FORGET)
    assert done.returncode == 0, done.stderr
    owners = ["Diary.md", "Inbox/Processed/Key.md"]
    assert holders(moved.root, tmp_path / "home") == owners
    assert [line.split()[0] for line in done.stderr.splitlines()] == owners
    assert "anzibar" not in moved.say("Where is the spare key, and the money?")
    assert moved.paths("slept") == moved.paths("dog") == ["Diary.md"]
    moved.restart()
    assert holders(moved.root, tmp_path / "home") == owners


@pytest.mark.slow
def test_a_sentence_stays_forgotten_when_it_moves_and_the_words_can_be_told_again(lived):
    forget(lived, "is in Zanzibar")
    (lived.root / "Diary.md").rename(lived.root / "Old diary.md")
    assert not lived.find("money")
    assert "anzibar" not in lived.agent.vault.privacy.shared(lived.note("Old diary.md")).text
    lived.say("Remember that my aunt is in Zanzibar")
    assert lived.find("aunt zanzibar")
    (lived.root / "Agent/Memory/Forgotten.md").unlink()
    assert lived.paths("money") == ["Old diary.md"]


def test_words_over_two_lines_and_in_a_files_name(lived):
    lived.write("Then I walked.md", "Far.")
    assert forget(lived, "then I walked") == ["Diary.md", "Then I walked.md"]
    assert not lived.find("walked", with_private=True) and lived.paths("slept") == ["Diary.md"]


@pytest.mark.parametrize("then", [FORGET, ("run", "--once")])
def test_it_is_finished_after_a_kill(lived, tmp_path, then):
    folders = [lived.root, tmp_path / "home"]
    for folder in folders:
        shutil.copytree(folder, f"{folder}-start")
    points = len(write_points.run(lived.root, FORGET)[1])
    for point in (2, points // 2, points):
        for folder in folders:
            shutil.rmtree(folder)
            shutil.copytree(f"{folder}-start", folder)
        assert write_points.run(lived.root, FORGET, point)[0] != os.EX_OK
        assert write_points.run(lived.root, then)[0] == os.EX_OK
        assert holders(*folders) == ["Diary.md", "Inbox/Processed/Key.md"], point


def test_the_owners_notes_among_the_agents_are_not_deleted(rig, api):
    owners = {
        "Agent/Seeds/My next decade.md": "Learn the cello.\n\nVisit Zanzibar.\n",
        "Agent/Tasks/Factura 202611.md": "---\nagent_status: done\n---\nFactura de Zanzibar.\n",
        "Agent/Intentions/Mine.md": "Go to Zanzibar.\n",
    }
    for path, text in owners.items():
        rig.write(path, text)
    notes = (("write_note", {"title": name, "text": "Pack.\n\nSee Zanzibar."}) for name in "AB")
    api.script = [using(*notes, ("intend", {"goal": "Read of Zanzibar"})), message("Done.")]
    rig.say("Can you draft two plans?")
    rig.replace("Agent/Notes/B.md", "Pack.", "Pack.\n\nMy own addition.")
    assert forget(rig, "zanzibar") == sorted(owners) == holders(rig.root)
    assert {path: rig.note(path).text for path in owners} == owners
    assert not rig.note("Agent/Notes/A.md") and "My own" in rig.note("Agent/Notes/B.md").text


def test_a_forgotten_sentence_of_the_owners_reaches_no_beat_and_no_tool(rig, api, site):
    rig.setting(watched_folders=["Obras"])
    places = ("Obras/Casa", "Agent/Seeds/Deudas", "Agent/Agenda/Pago", "Agent/Intentions/Meta")
    for number, place in enumerate(places):
        rig.write(f"{place}.md", f"Queda esto {number}. Debo dinero a Zanzibar.\n")
    rig.capture(f"{site.serve('/a')} Queda esto 4. Me lo pasó Zanzibar.")
    forget(rig, "zanzibar")
    api.calls.clear()
    api.script = [using(("agenda_list", {})), message("Eso.")]
    rig.say("¿Qué hay en la agenda?")
    kit = rig.agent.kit
    watched = Watched(kit, rig.agent.paths.cache)
    shown = [json.dumps(api.calls), *map(watched.text_of, watched.items(wait_for_quiet=False))]
    shown += [dated_lines.shown(kit, rig.note(f"{place}.md")) for place in places[1::2]]
    shown += map(study.gist_of, study.fresh_sources(kit, rig.agent.catalog, newest_too=True))
    assert sorted(re.findall(r"Queda esto (\d)", "\n".join(shown))) == list("01234")
    assert "anzibar" not in "\n".join(shown)


def test_no_change_is_proposed_to_a_line_that_is_partly_forgotten(rig, api):
    rig.write("Plan.md", "Uno. Debo dinero a Zanzibar. Dos.\n")
    forget(rig, "zanzibar")
    editing = using(("edit_note", {"note": "Plan", "old": "Dos.", "new": "Tres."}))
    api.script = [editing, message("No puedo.")]
    rig.say("¿Puedes cambiar el plan?")
    assert "must edit it" in api.results[0]["content"] and not rig.notes("Agent/Proposals")
