"""`private_folders` and `agent_private`, as people really type them."""

import json
import shutil

import pytest

from vaultagent.search.filters import Filters
from vaultagent.vault.note import Note

SECRET, PUBLIC = "Health/Blood.md", "Garden/Roses.md"


@pytest.fixture
def notes(rig):
    rig.write(SECRET, "The ferritin result was low.")
    rig.write("Health/Doctor.md", "Call on Mondays.")
    rig.write("Areas/Money.md", "The ferritin test cost a lot.")
    rig.write(PUBLIC, "Ferritin is no use to roses.")


def typed(rig, lines):
    rig.replace("Agent/Settings.md", "private_folders: []", lines)
    rig.agent.settings.refresh()


@pytest.mark.parametrize(
    "lines",
    [
        'private_folders: ["[[Health]]", "[[Areas|my areas]]"]',
        "private_folders: [[Health]], [[Areas]]",
        "private_folders:\n  - [[Health]]\n  - [[Areas]]",
        "private_folders: [Health/*, ./areas/**]",
        "private_folders:\n  - {root}/Health\n  - C:\\Users\\Ana\\vault\\Areas\\",
        "private_folders:\n  - Health, Areas",
        "private_folders: Health; Areas",
        "private_folders: [Health]\nprivate_folders: [Areas]",
        "private_folders: []\nPrivate_folders: [Health]\nprivate-folder: Areas",
        "private_folders:\n\t- Health\n\t- Areas # money",
        "private_folders:Health,Areas",
        "private_folders:\nHealth\nAreas",
        "private_folders: [Health, Areas",
        "private_folders:\n- Health\n\n- 'Areas'\nheartbeat_minutes: {{soon}}",
    ],
)
def test_what_is_plainly_meant_is_obeyed(rig, notes, lines):
    typed(rig, lines.replace("{root}", str(rig.root)))
    assert rig.paths("ferritin") == [PUBLIC]
    assert not rig.agent.vault.privacy.faults


def test_a_block_that_is_out_of_place_still_counts_and_makes_nothing_public(rig, notes):
    typed(rig, "private_folders: [Health]")
    text = rig.note("Agent/Settings.md").text
    rig.write("Agent/Settings.md", "\n" + text.replace("[Health]", "[Areas]"))
    assert rig.paths("ferritin") == [PUBLIC]


def test_a_folder_may_have_a_comma_in_its_name(rig, notes):
    rig.write("Mum, Dad/Will.md", "Ferritin runs in the family.")
    typed(rig, "private_folders: Mum, Dad")
    assert len(rig.paths("ferritin")) == 3 and not rig.agent.vault.privacy.faults


@pytest.mark.parametrize("entry", ["Helth", "../Health", "He*"])
def test_while_an_entry_names_no_folder_no_note_goes_out_and_all_say_why(rig, notes, api, entry):
    rig.setting(private_folders=["Areas", entry])
    reply = rig.say("What was my ferritin result?")
    rig.once()
    assert "was low" not in json.dumps(api.calls) and "no use" not in json.dumps(api.calls)
    assert "names no folder" in reply and "names no folder" in rig.home
    assert rig.agent.vault.privacy.is_withheld(rig.note(PUBLIC))
    rig.setting(private_folders=["Areas", "Health"])
    assert rig.paths("ferritin", folders=("Garden", "Health")) == [PUBLIC]


def test_doctor_fails_on_an_entry_that_names_no_folder(rig, notes):
    rig.setting(private_folders=["Helth"])
    done = rig.command("doctor")
    assert done.returncode == 1 and "“Helth”" in done.stdout


def test_settings_that_have_never_been_readable_keep_every_note_back(rig, notes, tmp_path):
    rig.restart()
    shutil.rmtree(tmp_path / "home")
    (rig.root / "Agent/Settings.md").rename(rig.root / "Agent/.Settings.md.icloud")
    assert not rig.paths("ferritin")


@pytest.mark.parametrize("how", ["running", "stopped", "by sync", "and made anew", "into another"])
def test_a_rename_is_followed(rig, notes, how):
    rig.setting(private_folders=["Health", "Areas"])
    assert rig.paths("ferritin") == [PUBLIC]
    old, new = rig.root / "Health", rig.root / ("Garden/H" if how == "into another" else "3 Health")
    if how != "running":
        rig.restart()
    if how == "by sync":
        shutil.copytree(old, new)
        shutil.rmtree(old)
    else:
        old.rename(new)
    if how == "and made anew":
        rig.write("Health/New.md", "Ferritin again.")
    assert rig.paths("ferritin") == [PUBLIC]
    rig.once()
    assert "is still private" in rig.home


def test_a_link_gives_a_private_folder_no_public_name(rig, notes, tmp_path):
    (rig.root / "Health").rename(tmp_path / "Elsewhere")
    for name in ("Health", "Another name"):
        (rig.root / name).symlink_to(tmp_path / "Elsewhere")
    (rig.root / "Shortcut").symlink_to(rig.root / "Areas")
    rig.setting(private_folders=["Health", "Shortcut"])
    assert rig.paths("ferritin") == [PUBLIC]
    assert rig.agent.vault.privacy.is_withheld(rig.note("Another name/Blood.md"))


@pytest.mark.parametrize(
    "head",
    [
        "---\nagent_private:true\n---",
        "---\ntags: [a]\nagent_private:true\n---",
        "---\nAgent_private: true\n---",
        "---\nagent-private: true\n---",
        "---\nagent private: sí\n---",
        "---\nagent_private: on\n---",
        "---\nagent_private: y\n---",
        "---\nagent_private:\n---",
        "---\nagent_private: false\nagent_private: true\n---",
        "---\nmeta:\n  agent_private: true\n---",
        '---\n{"agent_private": true}\n---',
        "---\n\tagent_private: true\nd: {{date}}\n---",
        "\n---\nagent_private: true\n---",
        "---\nagent_private: true",
        "---\ntags: [a]\n---\n---\nagent_private: true\n---",
        "agent_private:: true",
        "---\nagent_privat: true\n---",
        "---\nagent__private: true\n---",
    ],
)
def test_in_doubt_a_note_is_private(head):
    for encoding in ("utf-8", "utf-16", "utf-16-le"):
        assert Note("A.md", f"{head}\nWords.\n".encode(encoding)).is_marked_private


@pytest.mark.parametrize(
    "text",
    [
        "---\nagent_private: false\n---\nWords.",
        "---\nagent_private: No # for now\n---\nWords.",
        "Set `agent_private: true` to hide a note.",
        "```\nagent_private: true\n```",
        "---\nagent_kind: article\n---\nagent_private: true",
    ],
)
def test_a_plain_no_and_a_mention_leave_it_public(text):
    assert not Note("A.md", text.encode()).is_marked_private


def test_a_mark_counts_at_once_although_the_index_is_behind(rig, notes):
    assert SECRET in rig.paths("ferritin")
    rig.write(SECRET, "---\nagent_private: true\n---\nThe ferritin result was low.")
    assert SECRET not in [hit.path for hit in rig.agent.kit.recall.find("ferritin", Filters(), 9)]
