import errno
import threading

import pytest
from watchdog.observers.api import BaseObserver

from tests.support.rig import MovableClock
from vaultagent.vault.watcher import POLL_SECONDS, Watcher


@pytest.fixture
def watching(tmp_path):
    woken, clock = threading.Event(), MovableClock()
    (tmp_path / "A.md").write_text("text")
    watcher = Watcher(woken.set, clock)
    yield watcher, woken, clock
    watcher.stop()


def test_reading_wakes_nothing_and_a_save_by_rename_does(watching, tmp_path):
    watcher, woken, _ = watching
    (tmp_path / ".draft").write_text("new")
    watcher.watch([tmp_path])
    (tmp_path / "A.md").read_text()
    assert not woken.wait(0.3)
    (tmp_path / ".draft").replace(tmp_path / "A.md")
    assert woken.wait(30)


def test_it_polls_and_says_so_when_the_system_has_no_watches_left(watching, tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(BaseObserver, "schedule", refuse)
    watcher = watching[0]
    watcher.watch([tmp_path])
    assert watcher.interval == POLL_SECONDS
    assert "inotify watch limit" in watcher.polling.render("en")


@pytest.mark.parametrize("announced", [True, False])
def test_it_polls_only_when_a_change_comes_with_no_event(watching, tmp_path, announced):
    watcher, woken, clock = watching
    watcher.watch([tmp_path])
    clock.advance(60)
    watcher.scanned(clock.ticks(), found_changes=False)
    clock.advance(10)
    if announced:
        (tmp_path / "B.md").write_text("new")
        assert woken.wait(30)
    watcher.scanned(clock.ticks(), found_changes=True)
    clock.advance(2)
    watcher.scanned(clock.ticks(), found_changes=False)
    assert bool(watcher.polling) != announced
