import subprocess
import sys

import pytest

from tests.support.faults import stopping


@pytest.mark.parametrize("kind", stopping.KINDS)
def test_sigterm_stops_it_cleanly_and_the_work_waits(rig, whisper, kind):
    status, _, orphans = stopping.stop_during(kind, rig)
    assert (status, orphans) == (0, 0)
    (waiting,) = rig.queue + rig.notes("Agent/Messages")
    assert not waiting.get("agent_error")


SIGNALLED_IN_A_FINALIZER = """
import signal, time
from vaultagent.app import interrupts

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

interrupts.install()
try:
    Garbage()
    time.sleep(600)
except KeyboardInterrupt:
    print("stopped")
"""


def test_a_signal_that_lands_in_a_finalizer_is_not_lost():
    line = [sys.executable, "-c", SIGNALLED_IN_A_FINALIZER]
    done = subprocess.run(line, capture_output=True, text=True, timeout=60, check=True)
    assert (done.stdout, done.stderr) == ("stopped\n", "")
