import shutil

import pytest

from tests.support.servers.site import article
from vaultagent.app.commands import status
from vaultagent.app.doctor.command import examine
from vaultagent.app.install import skeleton
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.errors import Failure


def rename(rig, old, new, by_copying=False):
    """Sync brings a rename as new files, with new inodes."""
    (rig.root / new).parent.mkdir(exist_ok=True)
    if by_copying:
        shutil.copytree(rig.root / old, rig.root / new)
        shutil.rmtree(rig.root / old)
    else:
        (rig.root / old).rename(rig.root / new)


def problems(rig):
    return " ".join(one["text"] for one in status.gather(rig.agent)["problems"])


@pytest.mark.parametrize(
    ("old", "new", "while_stopped"),
    [
        ("Inbox", "inbox", False),
        ("Inbox", "Bandeja", True),
        ("Library", "LIBRARY", True),
        ("Library", "Areas/Fuentes", False),
        ("Library", "Reading", True),
    ],
)
@pytest.mark.slow
def test_capture_stops_aloud_until_the_setting_names_the_folder(rig, site, old, new, while_stopped):
    rig.capture(site.serve("/a"))
    rename(rig, old, new, by_copying=while_stopped)
    if while_stopped:
        rig.restart()
    assert f"“{new}”" in problems(rig)
    rig.write(f"{new if old == 'Inbox' else 'Inbox'}/B.md", site.serve("/b", article("Clay")))
    rig.settle()
    assert f"“{new}”" in rig.home and f"“{new}”" in str(rig.told)
    assert "Remembered" in rig.say("Remember that the key is under the blue pot")
    with pytest.raises(Failure, match=new):
        rig.once()
    with pytest.raises(Failure, match=new):
        rig.agent.writer.create(f"{old}/From a chat.pdf", b"%PDF", "job")
    assert not (rig.root / old).exists() and site.requests == ["/a"]

    faults = [one.text.render("en") for _, one in examine(rig.root)[1] if one.level == "fault"]
    assert f"“{new}”" in faults[0]

    rig.setting(**{f"{old.lower()}_folder": new})
    rig.once()
    assert len(rig.notes(rig.agent.vault.library)) == 2 and not problems(rig)
    assert f"“{new}”" not in rig.home and not (rig.root / old).exists()


@pytest.mark.parametrize("new", ["agent", "Ayudante", "System/Agent"])
def test_a_renamed_agent_folder_stops_everything_until_it_is_back(rig, site, new):
    rig.step()
    rename(rig, "Agent", new)
    rig.write("Inbox/A.md", site.serve("/a"))
    rig.settle()
    assert f"“{new}”" in rig.told[-1] and f"“{new}”" in rig.note(f"{new}/Home.md").text
    for start in (skeleton.prepare, skeleton.install, skeleton.require):
        with pytest.raises(Failure, match=f"“{new}”"):
            start(Agent(rig.root, rig.clock))
    ((_, finding),) = examine(rig.root)[1]
    assert finding.level == "fault" and f"«{new}»" in finding.text.render("es")
    assert not (rig.root / "Agent").exists()

    rename(rig, new, "Agent")
    rig.settle()
    assert rig.only_note and "Rename it back" not in rig.home


def test_add_and_init_make_no_twin(rig, site):
    rig.step()
    rename(rig, "Library", "Sources")
    added, made = rig.command("add", site.serve("/a")), rig.command("init")
    assert added.returncode == 1 and "“Sources”" in added.stderr and "“Sources”" in made.stdout
    assert not (rig.root / "Library").exists()


@pytest.mark.parametrize("folder", ["Agent", "Inbox", "Library"])
@pytest.mark.slow
def test_a_deleted_folder_is_made_again(rig, site, folder):
    rig.capture(site.serve("/a"))
    rig.write("Photos/Processed/A.md", "Mine.")
    rig.write("Work/Attachments/A.md", "Mine.")
    rig.write("Kept/Soil.md", rig.only_note.text)
    rig.write("demo/.obsidian/app.json", "{}")
    rig.write("demo/Agent/State.md", rig.note("Agent/State.md").text)
    rig.restart()
    (rig.root / ".trash").mkdir()
    (rig.root / folder).rename(rig.root / ".trash" / folder)
    rig.write(f"{rig.agent.vault.inbox}/B.md", site.serve("/b", article("Clay")))
    rig.once()
    assert rig.note(f"{rig.agent.vault.library}/Clay.md") and not problems(rig)


def test_a_setting_that_names_a_new_folder_is_no_rename(rig, site):
    rig.capture(site.serve("/a"))
    rig.setting(library_folder="Sources")
    rig.capture(site.serve("/b", article("Clay")), "B.md")
    assert rig.note("Sources/Clay.md") and not problems(rig)


def test_a_first_init_takes_no_folder_of_the_owners_for_its_own(rig):
    for path in ("Old Library/Attachments/A.md", "Work inbox/Processed/A.md"):
        (rig.root / path).parent.mkdir(parents=True)
        (rig.root / path).write_text("Mine.")
    assert not problems(rig) and (rig.root / "Library").is_dir()


@pytest.mark.slow
def test_a_library_whose_drive_is_away_is_waited_for(rig, site, tmp_path):
    (rig.agent.vault.root / "Library").rename(tmp_path / "away")
    (rig.root / "Library").symlink_to(tmp_path / "drive")
    rig.restart()
    rig.write("Inbox/A.md", site.serve("/a"))
    rig.settle()
    assert "Mount that drive" in rig.home
    (tmp_path / "away").rename(tmp_path / "drive")
    rig.settle()
    assert rig.only_note


def test_a_renamed_inbox_is_named_though_a_new_one_was_made(rig, site):
    rig.step()
    rename(rig, "Inbox", "Bandeja")
    rig.capture(site.serve("/a"))
    assert rig.only_note and "“Bandeja”" in rig.home and "“Bandeja”" in problems(rig)
    (rig.root / "Bandeja/Processed").rmdir()
    rig.once()
    assert "Bandeja" not in rig.home
