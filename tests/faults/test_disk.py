import threading

import pytest

from tests.support.faults.disk import mounted
from tests.support.rig import section, until

TASK = "Agent/Tasks/Soil.md"


@pytest.fixture
def disk(rig, tmp_path):
    with mounted(tmp_path / "disk") as disk:
        rig.root = disk.folder / "vault"
        yield disk
        rig.restart()


def leave_work(rig, site):
    rig.setting(quiet_seconds=1)
    rig.step()
    rig.write("Inbox/A.md", f"{site.serve('/a')} for Sunday")
    rig.write("Inbox/B.md", "What are the beds made of?")
    rig.write(TASK, "Write up my soil.\n")


def assert_recovered(rig, model, status):
    rig.step(after=60)
    rig.step(after=60)
    assert section(rig.only_note, "your_note") == "for Sunday"
    assert rig.note(TASK).get("agent_status") == "done"
    assert (len(rig.notes("Agent/Outbox")), len(rig.notes("Agent/Notes"))) == (2, 1)
    assert len(model.calls) == 1 + 2 + 6
    assert "Needs you" not in status() + rig.home
    assert not list(rig.root.rglob("*.tmp"))


@pytest.mark.parametrize(
    ("fault", "words"), [("full", "No space left"), ("read_only", "Read-only file system")]
)
@pytest.mark.slow
def test_a_vault_that_cannot_be_written_says_so_once_and_catches_up(
    rig, disk, site, model, status, monkeypatch, fault, words
):
    if fault == "full":  # the cache, the journal and the log are on that disk too
        monkeypatch.setenv("VAULTAGENT_HOME", str(disk.folder / "home"))
    leave_work(rig, site)
    with getattr(disk, fault)():
        for _ in range(4):
            rig.step(after=20)
        told = list(rig.told)
        for _ in range(4):
            rig.step(after=20)
        assert words in str(told) and rig.told == told and not model.calls
        assert words in status() and "fault in vaultagent" not in status() + str(told)
    assert_recovered(rig, model, status)
    assert "Working again." in rig.told


def test_it_starts_answers_and_stops_on_a_full_disk(rig, disk, site, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_HOME", str(disk.folder / "home"))
    rig.write("Inbox/A.md", site.serve("/a"))
    with disk.full(), rig.running() as resident:
        until(lambda: "No space left" in rig.command("status").stdout)
        resident.terminate()
        assert resident.wait(60) == 0 and "Traceback" not in resident.stderr.read()


@pytest.mark.slow
def test_a_disk_that_is_full_for_a_moment_fails_no_task(rig, disk, model, monkeypatch):
    rig.write(TASK, "Write up my soil.\n")
    create = rig.agent.writer.create

    def failing(path, *arguments):
        if not path.startswith("Agent/Notes/"):
            return create(path, *arguments)
        monkeypatch.setattr(rig.agent.writer, "create", create)
        with disk.full():
            return create(path, *arguments)

    monkeypatch.setattr(rig.agent.writer, "create", failing)
    for _ in range(3):
        rig.step(after=60)
    assert "No space left" in str(rig.told)
    assert (rig.note(TASK).get("agent_status"), len(model.calls)) == ("done", 6)


def test_a_vault_that_vanishes_during_a_model_call_goes_on_when_it_returns(
    rig, site, model, status
):
    leave_work(rig, site)
    away, usual, first = rig.root.with_name("away"), model.usual, threading.Lock()

    def vanishing(call):
        if first.acquire(blocking=False):
            rig.root.rename(away)
        return usual(call)

    model.usual = vanishing
    rig.settle()
    rig.step(after=60)
    assert not rig.root.exists() and "is not there" in rig.told[-1]
    asked = rig.command("status")
    assert asked.returncode == 1 and "Mount it" in asked.stderr
    away.rename(rig.root)
    assert_recovered(rig, model, status)
