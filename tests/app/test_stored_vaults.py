"""Vaults that releases wrote with tools/make_fixture.py. Each must open whole, for good."""

import shutil
from datetime import datetime
from pathlib import Path

import pytest

from tests.support.rig import Rig
from vaultagent.app.commands import status
from vaultagent.vault.files import Vault

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").iterdir())
SUNDAY = datetime.fromisoformat("2026-12-27T10:01+01:00")
REWRITTEN = ("Agent/State.md", "Agent/Memory/Sleep.md", "Agent/Diet.md", "Agent/Portrait.svg")


def lines_of(note):
    return {line.partition(" %%")[0] for line in note.body.split("\n")}


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_it_opens_whole_and_what_was_waiting_is_done(fixture, tmp_path):
    rig, stored = Rig(shutil.copytree(fixture, tmp_path / "vault")), Vault(fixture)
    rig.clock.set(SUNDAY)
    rig.replace(rig.notes("Agent/Proposals")[0].path, "- [ ]", "- [x]")
    rig.once()

    for path in stored.walk(skip=["Agent/Queue", "Agent/Proposals"]).files:
        old, new = stored.read(path), rig.note(path)
        assert new and old.properties.keys() <= new.properties.keys() | {"agent_emotion"}, path
        if path not in (*REWRITTEN, "Agent/Home.md"):
            assert lines_of(old) <= lines_of(new), path
    help_text = stored.read("Agent/Home.md").text.partition("## How it works")[2]
    assert help_text in rig.home and rig.home.count("Portrait.svg") == 1
    now = status.gather(rig.agent)
    assert (now["library"], now["turns"], now["tasks"]["done"], now["problems"]) == (1, 3, 1, [])
    assert now["pulse"] and [one["attempts"] > 0 for one in now["queue_items"]] == [True, True]
    assert "turn the compost" in rig.text_in("Agent/Outbox")
    assert "Buy shears." in rig.note("Plans.md").text
    assert "blue pot" in rig.say("Where is the shed key?")
    rig.restart()
