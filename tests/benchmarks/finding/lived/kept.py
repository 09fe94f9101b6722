"""The lived-in vault in its folder, ready for this program or for the released one.

Each has a `vault` and a `home` of its own. The index knows its place, so the folder cannot be
moved without embedding everything again.
"""

import shutil
from contextlib import contextmanager

from tests.benchmarks.bench import show, timed
from tests.benchmarks.finding.lived import build
from tests.support.rig import Rig
from vaultagent.core.progress import ignore_progress

_PARTS = ("vault", "home")


@contextmanager
def current(bench):
    """A rig on the vault, with the default models and a whole index. Changes are undone."""
    folder = _built(bench)
    _put_back(folder)
    with bench.home(folder / "home"), bench.models():
        rig = Rig(folder / "vault")
        index = rig.agent.index
        index.sweep(ignore_progress)
        index.fill(ignore_progress)
        counts = index.counts()
        rig.restart()
        assert not counts.awaited, index.troubles
        show("the lived-in vault", f"{counts.notes} notes", f"{counts.passages} passages")
        with _undone(folder):
            yield rig


@contextmanager
def released(bench):
    """The same, with the released program and a copy of the vault."""
    original = _built(bench)
    folder = original / "released"
    rig = Rig(folder / "vault")
    if not (folder / "built").exists():
        _put_back(original)
        _clear(folder)
        shutil.copytree(original / "vault", rig.root)
        with bench.released(folder / "home"):
            done = rig.command("reindex", seconds=None)
        assert not done.returncode, done.stderr
        (folder / "built").touch()
    _put_back(folder)
    with bench.released(folder / "home"), _undone(folder):
        yield rig


def _built(bench):
    folder = (bench.keep or bench.scratch) / "lived"
    if not (folder / "built").exists():
        _clear(folder)
        with bench.home(folder / "home"), bench.models(reranker_model="none"):
            seconds, _ = timed(build.build, bench.data, folder / "vault")
        (folder / "built").touch()
        show("building the lived-in vault", f"{seconds:.0f} s")
    return folder


@contextmanager
def _undone(folder):
    copying = folder / "copying"
    _clear(copying)
    for part in _PARTS:
        shutil.copytree(folder / part, copying / part)
    copying.rename(folder / "before")
    try:
        yield
    finally:
        _put_back(folder)


def _put_back(folder):
    """Undo what a run has changed, also one that was killed."""
    for part in _PARTS:
        if (before := folder / "before" / part).exists():
            _clear(folder / part)
            before.rename(folder / part)
    _clear(folder / "before")


def _clear(folder):
    if folder.exists():
        shutil.rmtree(folder)
