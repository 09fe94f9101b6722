import pytest

from tests.support import child_tasks
from vaultagent.core.errors import Cancelled, NeedsOwner, TryLater
from vaultagent.core.progress import Progress
from vaultagent.engines.child import Child


@pytest.fixture(autouse=True)
def importable_tasks(monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=":")


def test_progress_and_result_arrive_whatever_the_child_prints_and_no_key_goes_in(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret")
    heard = []
    with Child(60) as child:
        assert child.call(child_tasks.variable, heard.append, "ANTHROPIC_API_KEY") is None
    assert Progress("reading", 0.5) in heard


def test_a_crash_is_a_failure_to_retry():
    with Child(60) as child, pytest.raises(TryLater, match="status 7"):
        child.call(child_tasks.crash, lambda _: None)


def test_a_hang_is_ended():
    with Child(0.5) as child:
        with pytest.raises(NeedsOwner, match="no progress"):
            child.call(child_tasks.hang, lambda _: None)
        assert not child.alive


def test_cancelling_ends_the_child():
    def cancel(progress):
        raise Cancelled

    with Child(60) as child:
        with pytest.raises(Cancelled):
            child.call(child_tasks.hang, cancel)
        assert not child.alive
