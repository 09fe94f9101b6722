from tests.support.site import article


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
    (file,) = (rig.agent.places.state / "journal").iterdir()
    file.write_bytes(file.read_bytes() + b'{"time": "20')
    writer.create("Agent/New.md", "x", "job")
    assert list(writer.journal.entries())[-1].path == "Agent/New.md"
