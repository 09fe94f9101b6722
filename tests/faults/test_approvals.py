"""An approval that is killed at a write is finished once, or told once."""

import pytest

from tests.support.faults import trials
from vaultagent.core.wording import Message
from vaultagent.mind.tools import approvals


def ticked(rig, tool, **arguments):
    kit = rig.agent.kit
    path = approvals.propose(kit, tool, arguments, Message("propose.owners_note"), "job")
    kit.proposals.tick(rig.note(path))
    return trials.ONCE


def edit(rig, site):
    rig.write("Bills.md", "- [ ] water\n")
    return ticked(rig, "edit_note", note="Bills", new="- [ ] water")


def outdated(rig, site):
    rig.write("Bills.md", "Pay in May.\n")
    command = ticked(rig, "edit_note", note="Bills", old="May", new="June")
    rig.write("Bills.md", "Paid.\n")
    return command


@pytest.mark.parametrize("work", [edit, outdated], ids=lambda work: work.__name__)
def test_a_kill_beside_any_write_of_it_gives_the_same_vault(rig, site, model, monkeypatch, work):
    monkeypatch.setitem(trials.KINDS, "approval", work)
    trial = trials.Trial("approval", rig, site, model)
    places = ("Proposals/", "Bills.md", "Outbox/", "Conversations/")
    points = [
        number
        for number, point in enumerate(trial.points, 1)
        if point.startswith("after") and any(place in point for place in places)
    ]
    assert len(points) >= 3
    for number in points:
        outcome = trial.killed_at(number)
        assert outcome.point and outcome.is_sound, outcome
