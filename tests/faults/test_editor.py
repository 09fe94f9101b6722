import sys

import pytest

from vaultagent.vault.disk import swap

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="files trade names on Linux only")


def edit(rig):
    assert rig.agent.writer.edit("Agent/Task.md", lambda note: f"{note.text}agent\n", "job")


def before_each_trade(monkeypatch, *deeds):
    exchange, left = swap.exchange, list(deeds)

    def trading(*paths):
        if left:
            left.pop(0)()
        return exchange(*paths)

    monkeypatch.setattr(swap, "exchange", trading)


@pytest.mark.parametrize("saves", [["two\n"], ["two\n", "two\nthree\n"]])
def test_a_save_after_the_last_check_is_kept(rig, monkeypatch, saves):
    file = rig.write("Agent/Task.md", "one\n")
    before_each_trade(
        monkeypatch,
        *(lambda text=text: rig.write("Agent/.new", text).replace(file) for text in saves),
    )
    edit(rig)
    assert file.read_text() == f"{saves[-1]}agent\n"


def test_a_save_into_a_file_that_was_opened_before_the_rename_is_kept(rig, monkeypatch):
    file = rig.write("Agent/Task.md", "one\n")
    with file.open("a") as stream:
        before_each_trade(
            monkeypatch, lambda: None, lambda: (stream.write("two\n"), stream.close())
        )
        edit(rig)
    assert file.read_text() == "one\ntwo\nagent\n"


def test_a_file_that_is_only_held_open_can_be_changed(rig):
    file = rig.write("Agent/Task.md", "one\n")
    with file.open("a"):
        edit(rig)
    assert file.read_text() == "one\nagent\n"


def test_a_note_that_is_deleted_after_the_last_check_is_not_brought_back(rig, monkeypatch):
    file = rig.write("Agent/Task.md", "one\n")
    before_each_trade(monkeypatch, file.unlink)
    rig.agent.writer.edit("Agent/Task.md", lambda note: "two\n", "job")
    assert not file.exists()
