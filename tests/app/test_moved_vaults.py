"""A vault keeps its local state wherever it goes, and shares it with no other."""

import json
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.faults.disk import mounted
from tests.support.rig import Rig, snapshot, until
from vaultagent.app.install import skeleton
from vaultagent.app.service.command import Manager, service_of
from vaultagent.app.wiring import state_folders
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.paths import paths_for
from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure
from vaultagent.vault.undo import Undo

HOST = "Agent/Host.md"


def moved(rig, name="Mis notas"):
    root = rig.agent.vault.root
    rig.restart()
    return Rig(root.rename(rig.root.with_name(name)))


def jobs(rig):
    return [one.kind for one in Undo(rig.agent.vault, rig.agent.writer).jobs()]


def holders(word):
    files = Path(os.environ["VAULTAGENT_HOME"]).rglob("*")
    return [file for file in files if file.is_file() and word in file.read_bytes().lower()]


def test_a_renamed_vault_keeps_its_journal_index_settings_and_service(rig):
    rig.setting(private_folders=["Health"])
    rig.write("Health/Pills.md", "Two a day.")
    rig.say("Remember that the shed key is under the blue pot")
    before, unit = rig.agent.paths, service_of(rig.agent, Manager.systemd).file
    rig.replace("Agent/Settings.md", "language: en", "language: [")
    there = moved(rig)
    assert (there.agent.paths.state, there.agent.paths.index) == (before.state, before.index)
    assert jobs(there) == ["turn"] and there.agent.vault.privacy.is_private("Health/Pills.md")
    service = service_of(there.agent, Manager.systemd)
    assert service.file == unit and "Mis notas" in service.text


def test_forget_reaches_what_was_stored_before_a_rename(rig):
    rig.say("Remember that the safe opens with zanzibar")
    assert rig.paths("zanzibar") and holders(b"zanzibar")
    assert moved(rig).command("forget", "zanzibar", "--yes").returncode == 0
    assert not holders(b"zanzibar")


def test_the_state_that_the_release_kept_under_the_path_is_taken_over(rig, tmp_path):
    rig.say("Remember that the shed key is under the blue pot")
    places = rig.agent.paths
    rig.restart()
    (rig.root / HOST).unlink()
    key = f"vault-{digest(str(rig.root))[:8]}"
    for folder in (places.state, places.cache):
        (folder / state_folders.RECORD).unlink()
        folder.rename(folder.with_name(key))
    assert jobs(rig) == ["turn"] and state_folders.id_in(rig.root)
    assert service_of(rig.agent, Manager.systemd).file.name == f"vaultagent-{key}.service"
    elsewhere = Rig(shutil.copytree(rig.root, tmp_path / "other disk/Notes"))
    shutil.rmtree(rig.root)
    assert jobs(elsewhere) == ["turn"] and elsewhere.agent.paths.cache.name == key


def test_two_spellings_of_one_folder_are_one_agent(rig, tmp_path):
    assert rig.agent.lock.take()
    (tmp_path / "Vault").symlink_to(rig.root)
    assert not Agent(tmp_path / "Vault", rig.clock).lock.take()
    rig.agent.lock.release()


@pytest.mark.parametrize("original_has_id", [True, False])
def test_a_copy_has_state_of_its_own_even_when_both_move(rig, tmp_path, original_has_id):
    rig.say("Remember that the shed key is under the blue pot")
    copy = Rig(shutil.copytree(rig.root, tmp_path / "copy"))
    if not original_has_id:
        (rig.root / HOST).unlink()
    assert rig.agent.lock.take() and copy.agent.lock.take()
    own = [one.agent.paths for one in (rig, copy)]
    assert not jobs(copy) and own[0].index != own[1].index
    for one in (rig, copy):
        one.agent.lock.release()
    there = [moved(rig, "b"), moved(copy, "a")]
    assert [paths_for(one.root).state for one in there[::-1]] == [one.state for one in own[::-1]]


def test_a_new_vault_in_the_old_place_leaves_the_moved_one_its_state(rig):
    rig.say("Remember that the shed key is under the blue pot")
    there = moved(rig)
    assert rig.command("init").returncode == 0
    assert state_folders.id_in(rig.root) != state_folders.id_in(there.root)
    assert (jobs(rig), jobs(there)) == ([], ["turn"])


def test_nothing_is_made_where_a_vault_used_to_be(rig):
    there = moved(rig)
    assert there.agent
    (rig.root / ".obsidian").mkdir(parents=True)
    with pytest.raises(Failure, match=f"is now at {there.root}"):
        skeleton.prepare(Agent(rig.root, rig.clock))
    assert not snapshot(rig.root)


def test_an_older_copy_with_no_id_gets_it_back(rig, tmp_path):
    rig.say("Remember that the shed key is under the blue pot")
    vault_id = state_folders.id_in(rig.root)
    rig.restart()
    shutil.copytree(rig.root.rename(tmp_path / "away"), rig.root)
    (rig.root / HOST).unlink()
    assert jobs(rig) == ["turn"] and state_folders.id_in(rig.root) == vault_id


def test_a_vault_that_is_given_another_id_keeps_its_state(rig):
    rig.say("Remember that the shed key is under the blue pot")
    rig.replace(HOST, state_folders.id_in(rig.root), "from-sync")
    rig.restart()
    assert jobs(rig) == jobs(moved(rig)) == ["turn"]


def test_commands_that_race_at_the_first_start_agree(rig):
    together = threading.Barrier(6)

    def start(_):
        together.wait()
        return paths_for(rig.root).record

    with ThreadPoolExecutor(6) as pool:
        (record,) = set(pool.map(start, range(6)))
    assert rig.agent and state_folders.id_in(rig.root) == record.id


def test_a_read_only_vault_with_no_id_opens_with_its_state(rig, tmp_path):
    with mounted(tmp_path / "disk") as disk:
        rig.root = disk.folder / "vault"
        rig.say("Remember that the shed key is under the blue pot")
        rig.restart()
        (rig.root / HOST).unlink()
        with disk.read_only():
            assert jobs(rig) == ["turn"] and not state_folders.id_in(rig.root)
            rig.restart()


def test_a_resident_lets_go_of_a_vault_that_is_used_under_a_new_name(rig):
    with rig.running() as resident:
        there = Rig(rig.root.rename(rig.root.with_name("Renamed")))
        assert there.command("run", "--once").returncode == 0
        assert resident.wait(60) == 1 and f"is now at {there.root}" in resident.stderr.read()
    assert not rig.root.exists()


def test_a_record_that_is_deleted_while_it_is_held_keeps_its_name(rig):
    there = moved(rig)
    places, home = there.agent.paths, Path(os.environ["VAULTAGENT_HOME"])
    home.rename(home.with_name("trash"))
    assert places.register.find(there.root, held=places.record).name == places.state.name


@pytest.mark.parametrize("deleted", ["state", "."])
def test_a_resident_whose_state_is_deleted_stays_the_only_one(rig, bot, deleted):
    there = moved(rig)
    there.setting(quiet_hours="none")
    places = there.agent.paths
    with there.running(unread=True) as resident:
        home = Path(os.environ["VAULTAGENT_HOME"])
        (home / deleted).resolve().rename(home.with_name("trash"))
        assert not there.agent.lock.take()
        until((places.state / state_folders.LAST_GOOD).exists)
        second = there.command("run")
        assert second.returncode == 1 and str(resident.pid) in second.stderr
        assert json.loads(there.command("status", "--json").stdout)["pid"] == resident.pid
        assert there.command("say", "Remind me in 1 second to stir the beans").returncode == 0
        until(lambda: bot.texts and not there.notes("Agent/Outbox"))
        resident.terminate()
        assert resident.wait(60) == 0
    assert there.command("run", "--once").returncode == 0
    assert len([text for text in bot.texts if "stir the beans" in text]) == 1
    assert places.state.stat().st_mode & 0o077 == 0
