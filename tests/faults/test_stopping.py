import pytest

from tests.support import stopping


@pytest.mark.parametrize("kind", stopping.KINDS)
def test_sigterm_stops_it_cleanly_and_the_work_waits(rig, whisper, kind):
    status, _, orphans = stopping.stop_during(kind, rig)
    assert (status, orphans) == (0, 0)
    (waiting,) = rig.queue + rig.notes("Agent/Messages")
    assert not waiting.get("agent_error")
