import pytest

from tests.support.rig import until
from tests.support.servers.anthropic_api import message, using
from vaultagent.app.commands import status
from vaultagent.core.errors import NeedsOwner
from vaultagent.vault.disk.listing import list_files


@pytest.fixture
def lay_out(tmp_path):
    """Files and links, by their paths in a folder that holds `vault` and `out`."""

    def laid_out(*files, **links):
        (tmp_path / "vault").mkdir()
        for path in files:
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text("text")
        for path, target in links.items():
            (tmp_path / path.replace("__", "/")).symlink_to(tmp_path / target)
        return tmp_path / "vault"

    return laid_out


def link(rig, folder, target):
    rig.agent.vault.require()
    rig.restart()
    target.parent.mkdir(exist_ok=True)
    (rig.root / folder).rename(target)
    (rig.root / folder).symlink_to(target)


def test_loops_end_and_each_folder_is_listed_once(lay_out):
    root = lay_out(
        *("vault/Own.md", "out/a/A.md", "out/a/deep/D.md", "out/b/B.md"),
        vault__Self="vault",
        vault__Up=".",
        vault__Knot="vault/Knot",
        vault__Early="out/a/deep",
        vault__One="out/a",
        vault__Two="out/a",
        out__a__b="out/b",
        out__b__a="out/a",
        out__b__all="out",
        out__b__home="vault",
    )
    listing = list_files(root)
    assert sorted(listing.files) == ["One/A.md", "One/b/B.md", "One/deep/D.md", "Own.md"]
    assert list(listing.unavailable) == ["Knot"]


def test_a_link_gives_no_folder_of_the_vault_a_second_name(lay_out):
    root = lay_out("vault/Health/Pills/A.md", vault__Alias="vault/Health/Pills")
    assert list(list_files(root).files) == ["Health/Pills/A.md"]
    assert list(list_files(root, "Alias").files) == ["Health/Pills/A.md"]
    assert not list_files(root, skip=["Health"]).files


def test_a_preferred_or_skipped_folder_keeps_its_name(lay_out):
    root = lay_out(
        *("out/health/in/H.md", "out/Public.md"),
        vault__All="out",
        vault__Alias="out/health/in",
        vault__Health="out/health",
    )
    assert sorted(list_files(root, preferred=["Health"]).files) == [
        "All/Public.md",
        "Health/in/H.md",
    ]
    assert list(list_files(root, skip=["Health"]).files) == ["All/Public.md"]


def test_what_is_behind_a_link_whose_drive_is_away_is_not_taken_for_deleted(lay_out):
    assert not list_files(lay_out(vault__Work="out")).lacks("Work/Plan.md")


@pytest.mark.parametrize("place", ["out", "vault/Elsewhere", "vault/.hidden"])
def test_the_agent_works_with_its_folders_behind_links(rig, site, tmp_path, place):
    for folder in ("Agent", "Inbox", "Library"):
        link(rig, folder, tmp_path / place / folder.lower())
    rig.capture(url := site.serve("/a"))
    rig.restart()
    rig.capture(f"{url} for Sunday", "Again.md")
    assert "for Sunday" in rig.only_note.text and len(rig.notes("Inbox/Processed")) == 2
    rig.say("Remember that the shed key is under the blue pot")
    assert "blue pot" in rig.say("Where is the shed key?")
    assert any(path.startswith("Agent/Memory/") for path in rig.paths("shed key"))
    assert len([path for path in rig.paths("soil") if path.endswith("/Soil primer.md")]) == 1
    assert not [path for path in rig.paths("heartbeat_minutes") if "Settings" in path]
    assert "Needs you" not in rig.home


def test_a_drop_in_a_linked_inbox_wakes_the_agent(rig, tmp_path):
    link(rig, "Inbox", tmp_path / "out")
    rig.settle()
    seen = rig.resident._watcher._last_event
    rig.clock.advance(1)
    (tmp_path / "out/A.md").write_text("text")
    until(lambda: rig.resident._watcher._last_event > seen)


def test_a_linked_folder_is_searched_and_takes_an_approved_edit_alone(rig, tmp_path):
    rig.write("Work/Plan.md", "Prune the quince.\n")
    link(rig, "Work", tmp_path / "out")
    (rig.root / "Up").symlink_to(tmp_path)
    (rig.root / "Alias").symlink_to(rig.root / "Agent")
    assert rig.paths("quince") == ["Work/Plan.md"]
    edit = rig.agent.writer.edit
    assert edit("Work/Plan.md", lambda note: f"{note.text}Buy shears.\n", "job", approved=True)
    for path, approved in [
        ("Work/Plan.md", False),
        ("Up/out/Plan.md", True),
        (str(tmp_path / "out/Plan.md"), True),
        ("Alias/Settings.md", True),
    ]:
        with pytest.raises(NeedsOwner):
            edit(path, lambda note: "", "job", approved=approved)
    assert (tmp_path / "out/Plan.md").read_text() == "Prune the quince.\nBuy shears.\n"


def test_a_folder_that_is_linked_into_the_inbox_is_not_read(rig, site, tmp_path):
    rig.write("Inbox/Work/A.md", site.serve("/a"))
    link(rig, "Inbox/Work", tmp_path / "out")
    rig.once()
    assert not site.requests and "symbolic link" in rig.home


def test_a_ticked_proposal_is_written_to_a_note_behind_a_link(rig, api, tmp_path):
    rig.write("Work/Plan.md", "Prune the quince.\n")
    link(rig, "Work", tmp_path / "out")
    api.script = [using(("edit_note", {"note": "Plan", "new": "Buy shears."})), message("Asked.")]
    rig.say("Can you add shears to my plan?")
    assert "Buy shears." in "".join(status.lines(status.gather(rig.agent), "en"))
    rig.replace(rig.notes("Agent/Proposals")[0].path, "- [ ]", "- [x]")
    rig.once()
    assert "Buy shears." in (tmp_path / "out/Plan.md").read_text()


@pytest.mark.parametrize("private", ["Health", "Alias"])
@pytest.mark.parametrize("outside", [True, False])
def test_a_private_folder_is_private_by_every_name(rig, tmp_path, private, outside):
    rig.write("Health/Pills.md", "Take warfarin.\n")
    if outside:
        link(rig, "Health", tmp_path / "out")
    (rig.root / "Alias").symlink_to(rig.root / "Health")
    rig.setting(private_folders=[private])
    (listed,) = (path for path in rig.agent.vault.walk().files if path.endswith("Pills.md"))
    assert rig.agent.vault.privacy.is_private(listed) and not rig.paths("warfarin")
