import base64
import errno
import json
import os

import pytest

from tests.support.rig import snapshot
from vaultagent.core.errors import NeedsOwner, TryLater


def journal(rig):
    files = sorted((rig.agent.paths.state / "journal").iterdir())
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def test_create_never_replaces_and_follows_the_umask(rig):
    writer = rig.agent.writer
    previous = os.umask(0o002)
    try:
        assert writer.create("Library/A.md", "first", "job")
    finally:
        os.umask(previous)
    assert not writer.create("Library/A.md", "second", "job")
    assert rig.note("Library/A.md").text == "first"
    assert (rig.root / "Library/A.md").stat().st_mode & 0o777 == 0o664


def test_an_edit_keeps_mode_and_form_and_is_journalled(rig):
    raw = b"\xef\xbb\xbf---\r\na: 1 # mine\r\n---\r\nText"
    file = rig.write("Agent/Task.md", raw)
    file.chmod(0o664)
    rig.agent.writer.set_properties("Agent/Task.md", {"a": 2}, "job")
    assert file.read_bytes() == raw.replace(b"1", b"2")
    assert file.stat().st_mode & 0o777 == 0o664
    entry = journal(rig)[-1]
    assert (entry["job"], entry["action"], entry["path"]) == ("job", "edit", "Agent/Task.md")
    assert base64.b64decode(entry["before_base64"]) == raw


def test_what_the_owner_types_during_an_edit_is_kept(rig):
    file = rig.write("Agent/Task.md", "one\n")

    def change(note):
        if note.text == "one\n":
            file.write_text("one\ntwo\n")
        return note.text + "agent\n"

    rig.agent.writer.edit("Agent/Task.md", change, "job")
    assert file.read_text() == "one\ntwo\nagent\n"


def test_a_changed_file_is_neither_moved_nor_deleted(rig):
    file = rig.write("Inbox/A.md", "one")
    note, stamp = rig.note("Inbox/A.md"), rig.agent.vault.stamp("Inbox/A.md")
    file.write_text("one, two")
    assert not rig.agent.writer.delete(note, "job")
    assert not rig.agent.writer.move("Inbox/A.md", "Inbox/Processed/A.md", stamp, "job")
    assert file.read_text() == "one, two"


@pytest.mark.parametrize(
    "path", ["Mine.md", "Library/../Mine.md", "Library/out/A.md", "Library2/A.md"]
)
def test_nothing_is_written_outside_the_agents_folders(rig, path):
    rig.write("Notes/Mine.md", "mine")
    (rig.root / "Library/out").symlink_to(rig.root / "Notes")
    with pytest.raises(NeedsOwner):
        rig.agent.writer.create(path, "text", "job")


def test_settings_cannot_be_edited(rig):
    with pytest.raises(NeedsOwner):
        rig.agent.writer.set_properties("Agent/settings.md", {"language": "es"}, "job")


def test_a_missing_vault_is_not_made_again(rig):
    writer = rig.agent.writer
    rig.root.rename(rig.root.with_name("away"))
    with pytest.raises(TryLater):
        writer.create("Library/A.md", "text", "job")
    assert not rig.root.exists()
    rig.root.with_name("away").rename(rig.root)


def test_a_full_disk_leaves_everything_as_it_was(rig, monkeypatch):
    rig.write("Agent/Task.md", "one")
    before = snapshot(rig.root)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        rig.agent.writer.edit("Agent/Task.md", lambda note: "two", "job")
    assert snapshot(rig.root) == before


def test_a_drive_without_hard_links_works(rig, monkeypatch):
    def refuse(*paths):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    assert rig.agent.writer.create("Library/A.md", "text", "job")
    assert [file.name for file in (rig.root / "Library").glob("*.*")] == ["A.md"]


def test_the_journal_expires(rig):
    rig.agent.writer.create("Library/A.md", "text", "old")
    rig.clock.advance(40 * 86_400)
    rig.agent.writer.create("Library/B.md", "text", "new")
    assert [entry["job"] for entry in journal(rig)] == ["new"]


@pytest.mark.parametrize("mount_point_stays", [False, True])
@pytest.mark.parametrize("path", ["Agent/Notes/New/A.md", "Library/A.md"])
def test_a_vault_that_goes_away_in_the_middle_of_a_write_is_not_made_again(
    rig, monkeypatch, path, mount_point_stays
):
    writer = rig.agent.writer

    def going_away(lines):  # after the writer has seen the vault, and before it makes the folder
        rig.root.rename(rig.root.with_name("away"))
        if mount_point_stays:
            rig.root.mkdir()

    monkeypatch.setattr(writer, "list_sources", going_away)
    with pytest.raises(TryLater, match="is not there"):
        writer.create(path, "text", "job")
    assert (list(rig.root.iterdir()) == []) if mount_point_stays else not rig.root.exists()
