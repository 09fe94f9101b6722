import socket

import pytest

from tests.heart.test_state import edit
from tests.support.rig import snapshot
from vaultagent.app import skeleton, tenancy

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
    assert rig.note(HOST).get("agent_host") == tenancy.this_host()


def test_a_running_agent_stops_when_another_machine_takes_over(rig):
    with rig.running() as process:
        edit(rig, HOST, agent_host="attic")
        assert process.wait(60) == 1 and "attic" in process.stderr.read()


def test_a_machine_that_is_renamed_keeps_its_vault_and_another_does_not_get_it(rig, monkeypatch):
    for name in ("Laptop.local", "dhcp-17.cafe.example"):
        monkeypatch.setattr(socket, "gethostname", lambda name=name: name)
        skeleton.prepare(rig.agent)
    assert rig.note(HOST).get("agent_host") == "dhcp-17"
    (rig.agent.places.state / "host.json").unlink()
    monkeypatch.setattr(socket, "gethostname", lambda: "desk")
    with pytest.raises(tenancy.Elsewhere):
        skeleton.prepare(rig.agent)


def test_a_running_agent_pauses_when_the_vault_gets_a_newer_format(rig):
    edit(rig, agent_format=2)
    before = snapshot(rig.root)
    rig.settle()
    assert "agent_format 2" in rig.told[-1] and snapshot(rig.root) == before
