"""The `faults` benchmark tries every write. These are the ones where it is easiest to go wrong."""

import pytest

from tests.support.faults.trials import Trial


def last(trial, words):
    return max(number for number, point in enumerate(trial.points, 1) if words in point)


@pytest.mark.parametrize(
    ("kind", "points"),
    [
        ("video", ["after rename Inbox/Processed/Talk.mp4", "after unlink Agent/Queue"]),
        ("message", ["after link Agent/Agenda"]),
        ("task", ["after link Agent/Notes", "before unlink Agent/Work"]),
        ("sleep", ["before link Agent/Work/Sleep.md"]),
    ],
)
def test_a_kill_gives_one_result_and_repeats_no_call(rig, site, model, kind, points):
    trial = Trial(kind, rig, site, model)
    for words in points:
        outcome = trial.killed_at(last(trial, words))
        assert outcome.point and outcome.is_sound, outcome
