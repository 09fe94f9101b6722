"""A kill at every write, a concurrent editor, and SIGTERM."""

import os
from contextlib import contextmanager
from unittest.mock import patch

from tests.benchmarks.bench import MODELS, show
from tests.support import isolation
from tests.support.faults import editor, stopping, trials
from tests.support.rig import Rig
from tests.support.servers.anthropic_api import KEY
from tests.support.servers.site import Site
from vaultagent.vault.disk import swap

EDITS = 1_000
MOST_STOP_SECONDS = 5


@contextmanager
def _model():
    with trials.Model() as model:
        settings = {"BRAIN": "anthropic", "BRAIN_URL": model.base, "API_KEY": KEY}
        with patch.dict(os.environ, {f"VAULTAGENT_{k}": v for k, v in settings.items()}):
            yield model


def kills(bench):
    unsound = []
    with Site() as site, _model() as model:
        for kind in trials.KINDS:
            trial = trials.Trial(kind, Rig(bench.scratch / kind / "vault"), site, model)
            points = range(1, len(trial.points) + 1)
            outcomes = [trial.killed_at(point) for point in points]
            killed = [one for one in outcomes if one.point]
            show(
                f"{kind}, {trial.calls} calls: kills with exactly one result",
                f"{sum(not one.differing for one in killed)} of {len(killed)}",
                f"torn files {sum(len(one.torn) for one in killed)}, "
                f"the call in flight repeated {sum(one.repeated_in_flight for one in killed)}, "
                f"others {sum(one.repeated_calls - one.repeated_in_flight for one in killed)}",
            )
            unsound += [one for one in outcomes if not one.is_sound]
    return unsound


def edits(bench):
    faults = []
    for way in editor.WAYS:
        lost, made = editor.against_the_agent(bench.rig(), way, EDITS)
        show(f"{EDITS} saves {way}: lines lost", lost, f"against {made} edits by the agent")
        faults += [f"lost {lost} lines {way}"] * bool(lost)
        with patch.object(swap, "exchange", return_value=False):
            lost, made = editor.against_the_agent(bench.rig(), way, EDITS)
        show("  where files cannot trade names", lost, f"against {made}")
    return faults


def stops(bench):
    faults = []
    tiny = isolation.download_whisper("tiny", MODELS)
    with patch.dict(os.environ, VAULTAGENT_WHISPER_MODEL=str(tiny)):
        for kind in stopping.KINDS:
            status, seconds, orphans = stopping.stop_during(kind, bench.rig())
            label = f"SIGTERM during a {kind.replace('_', ' ')}"
            show(label, f"{seconds:.1f} s", f"exit {status}, orphans {orphans}")
            faults += [label] * bool(status or orphans or seconds > MOST_STOP_SECONDS)
    return faults


def run(bench):
    faults = [*edits(bench), *stops(bench), *kills(bench)]
    assert not faults, faults
