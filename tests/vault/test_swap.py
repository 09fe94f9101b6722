"""A save that races the agent's write on macOS and Windows, whose calls are stand-ins."""

import shutil

import pytest

from tests.support.faults.systems import MacOS, Windows
from vaultagent.vault.disk import swap

REFUSALS = [
    (MacOS, "ENOTSUP"),
    (Windows, "UNABLE_TO_REMOVE_REPLACED"),
    (Windows, "UNABLE_TO_MOVE_REPLACEMENT"),
    (Windows, "UNABLE_TO_MOVE_REPLACEMENT_2"),
]


@pytest.fixture
def note(rig):
    return rig.write("Agent/Notas/Año 1.2.md", "one\n")


def edit(rig):
    rig.agent.writer.edit("Agent/Notas/Año 1.2.md", lambda note: f"{note.text}agent\n", "job")


def saving(note, text):
    def save():
        note.with_name(".new").write_text(text)
        note.with_name(".new").replace(note)

    return save


def all_beside(note):
    return {file.name: file.read_text() for file in note.parent.iterdir()}


@pytest.mark.parametrize("kind", [MacOS, Windows])
@pytest.mark.parametrize("saves", [[], ["two\n"], ["two\n", "three\n"], ["2\n", "3\n", "4\n"]])
def test_the_last_save_is_kept(rig, note, monkeypatch, kind, saves):
    system = kind(monkeypatch)
    system.before = [saving(note, text) for text in saves]
    edit(rig)
    last = saves[-1] if saves else "one\n"
    assert system.calls and all_beside(note) == {note.name: f"{last}agent\n"}


@pytest.mark.parametrize("kind", [MacOS, Windows])
def test_a_deleted_note_is_not_brought_back(rig, note, monkeypatch, kind):
    kind(monkeypatch).before = [note.unlink]
    edit(rig)
    assert all_beside(note) == {}


@pytest.mark.parametrize(("kind", "failure"), REFUSALS)
def test_a_refusal_leaves_a_plain_rename(rig, note, monkeypatch, kind, failure):
    kind(monkeypatch).failures = [failure] * 9
    edit(rig)
    assert all_beside(note) == {note.name: "one\nagent\n"}


@pytest.mark.parametrize(("kind", "failure"), REFUSALS)
@pytest.mark.parametrize("saves", [["two\n"], ["two\n", "three\n"]])
@pytest.mark.parametrize("granted", [0, 1], ids=["the trade", "the trade back"])
def test_a_save_is_kept_through_a_refusal(rig, note, monkeypatch, kind, failure, saves, granted):
    system = kind(monkeypatch)
    system.before = [saving(note, text) for text in saves]
    system.failures = [None] * granted + [failure]
    edit(rig)
    assert all_beside(note) == {note.name: f"{saves[-1]}agent\n"}


def test_a_save_between_the_two_steps_of_windows_is_kept(rig, note, monkeypatch):
    Windows(monkeypatch).midway = [saving(note, "two\n")]
    edit(rig)
    assert all_beside(note) == {note.name: "two\nagent\n"}


def test_a_kill_between_the_two_steps_of_windows_is_mended(rig, note, monkeypatch, tmp_path):
    left = tmp_path / "left" / note.name
    Windows(monkeypatch).midway = [lambda: shutil.copytree(note.parent, left.parent)]
    edit(rig)
    assert not left.exists()
    swap.put_back_backups(tmp_path)
    assert left.read_text() == "one\n"
