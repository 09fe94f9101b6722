import shutil

import pytest

from tests.support.faults import write_points
from tests.support.servers.site import article
from vaultagent.vault.undo import Undo

LAST = ("undo", "--last")


def capture_with_a_canvas(rig, site):
    rig.capture(f"---\ncanvas: true\n---\n{site.serve('/soil')}")


def task(rig, site):
    rig.write("Agent/Tasks/Beans.md", "Remind me in 2 hours to stir the beans\n")
    rig.once()


def turn(rig, site):
    rig.say("Remember that the gate code is on the fridge")


@pytest.mark.parametrize("work", [capture_with_a_canvas, task, turn])
def test_an_undo_that_is_killed_at_any_write_finishes_the_same_job(rig, site, tmp_path, work):
    def outcome():
        vault = rig.agent.vault
        undoing = Undo(vault, rig.agent.writer)
        left = [(job.id, undoing.reversals(job)) for job in undoing.jobs()]
        return {path: vault.read(path).raw for path in vault.walk().files}, left

    rig.say("Remember that the shed key is under the blue pot")
    work(rig, site)
    folders = (rig.root, rig.agent.paths.state / "journal")
    saved = [shutil.copytree(one, tmp_path / f"saved {one.name}") for one in folders]
    status, points = write_points.run(rig.root, LAST)
    whole = outcome()
    assert status == 0 and points and len(whole[1]) == 1
    for point in range(1, len(points) + 1):
        for folder, copy in zip(folders, saved, strict=True):
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)
        assert write_points.run(rig.root, LAST, point)[0] != 0
        for note in rig.notes("Agent/Tasks"):
            assert note.get("agent_status") in ("done", "declined")
        assert write_points.run(rig.root, LAST)[0] == 0
        assert outcome() == whole, points[point - 1]
        assert not list(rig.root.rglob("*.tmp"))


def test_a_half_undone_job_goes_before_a_later_one(rig, site):
    capture_with_a_canvas(rig, site)
    assert write_points.run(rig.root, LAST, point=2)[0] != 0
    turn(rig, site)
    assert "is finished" in rig.command(*LAST).stdout
    assert not list(rig.root.glob("Library/*.*")) and "fridge" in rig.text_in(
        "Agent/Memory/Episodes"
    )


def test_a_source_that_was_read_afresh_is_the_last_job(rig, site):
    rig.capture(url := site.serve("/soil"))
    rig.capture(site.serve("/clay", article("Clay")), "Other.md")
    (rig.root / "Library/Soil primer.md").unlink()
    rig.capture(url, "Again.md")
    assert rig.command("undo", "--last").returncode == 0
    assert rig.only_note.path == "Library/Clay.md"


def test_a_capture_whose_note_was_renamed_keeps_its_canvas(rig, site):
    rig.capture(f"---\ncanvas: true\n---\n{site.serve('/soil')}")
    (rig.root / "Library/Soil primer.md").rename(rig.root / "Library/Mine.md")
    done = rig.command("undo", "--last")
    assert done.returncode == 1 and "Mine.md" in done.stderr
    assert rig.note("Library/Soil primer.canvas")


def test_a_torn_line_of_the_journal_costs_no_later_entry(rig):
    writer = rig.agent.writer
    (file,) = (rig.agent.paths.state / "journal").iterdir()
    file.write_bytes(file.read_bytes() + b'{"time": "20')
    writer.create("Agent/New.md", "x", "job")
    assert list(writer.journal.entries())[-1].path == "Agent/New.md"
