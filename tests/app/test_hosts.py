import shutil
import socket

import pytest

from tests.beat.test_state import edit
from tests.support.rig import snapshot
from vaultagent.app.install import host_claim, skeleton
from vaultagent.app.wiring.agent import Agent

HOST = "Agent/Host.md"


def test_a_second_machine_may_search_but_runs_nothing_until_it_takes_over(rig):
    rig.write(HOST, "---\nagent_host: attic\n---\n")
    rig.write("Inbox/Note.md", "Quinces.")
    before = snapshot(rig.root)
    for command in (("run", "--once"), ("say", "hello"), ("setup", "--yes")):
        done = rig.command(*command)
        assert done.returncode == 1 and "attic" in done.stderr and "takeover" in done.stderr
    assert "Quinces" in rig.command("search", "quince").stdout and snapshot(rig.root) == before
    assert rig.command("takeover").returncode == 0 and rig.command("run", "--once").returncode == 0
    assert rig.note(HOST).get("agent_host") == host_claim.this_host()


def test_a_running_agent_stops_when_another_machine_takes_over(rig):
    with rig.running() as process:
        edit(rig, HOST, agent_host="attic")
        assert process.wait(60) == 1 and "attic" in process.stderr.read()


def test_a_machine_that_is_renamed_keeps_its_vault_from_another(rig, monkeypatch, tmp_path):
    for name in ("Laptop.local", "dhcp-17.cafe.example"):
        monkeypatch.setattr(socket, "gethostname", lambda name=name: name)
        host_claim.claim(rig.agent)
    assert rig.note(HOST).get("agent_host") == "dhcp-17"
    monkeypatch.setenv("VAULTAGENT_HOME", str(tmp_path / "another machine"))
    monkeypatch.setattr(socket, "gethostname", lambda: "desk")
    with pytest.raises(host_claim.OtherHost):
        skeleton.prepare(Agent(rig.root, rig.clock))


def test_two_machines_with_one_name_are_told_apart(rig, monkeypatch, tmp_path):
    host_claim.claim(rig.agent)
    monkeypatch.setenv("VAULTAGENT_HOME", str(tmp_path / "another machine"))
    namesake = Agent(rig.root, rig.clock)
    with pytest.raises(host_claim.OtherHost, match="also called"):
        host_claim.claim(namesake)
    host_claim.take_over(namesake)
    host_claim.check(namesake)
    with pytest.raises(host_claim.OtherHost):
        host_claim.check(rig.agent)


def test_a_machine_that_loses_its_state_and_cache_keeps_its_vault(rig):
    host_claim.claim(rig.agent)
    before = rig.note(HOST)
    for folder in (rig.agent.paths.state, rig.agent.paths.cache):
        shutil.rmtree(folder.parent)
    rig.restart()
    host_claim.claim(rig.agent)
    assert rig.note(HOST) == before


@pytest.mark.parametrize("name_now", ["laptop", "dhcp-17"])
def test_the_releases_note_goes_on_working_on_its_machine(rig, monkeypatch, name_now):
    rig.write(HOST, "---\nagent_host: laptop\n---\nMy words.\n")
    (rig.agent.paths.state / "host.json").write_text('"laptop"')
    monkeypatch.setattr(socket, "gethostname", lambda: name_now)
    host_claim.claim(rig.agent)
    note = rig.note(HOST)
    assert (note.get("agent_host"), note.body) == (name_now, "My words.\n")
    assert note.get("agent_machine") and note.get("agent_vault")


def test_a_running_agent_pauses_when_the_vault_gets_a_newer_format(rig):
    edit(rig, agent_format=2)
    before = snapshot(rig.root)
    rig.settle()
    assert "agent_format 2" in rig.told[-1] and snapshot(rig.root) == before
