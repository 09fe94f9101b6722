"""The marks that `make quick` goes by, and the forks that stand in for real starts."""

import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from tests.support import forks, tiers
from tests.support.rig import COMMAND
from vaultagent.core.errors import Failure
from vaultagent.engines import child


def version_in(rig):
    return rig.command("--version")


def test_a_helper_that_starts_the_command_brings_the_mark(rig, request):
    assert version_in(rig).stdout.startswith("vaultagent ")
    assert tiers.marks_of(request.node) == {"process"}


def test_the_rig_alone_brings_no_mark(rig, request):
    assert tiers.marks_of(request.node) == set()


@pytest.mark.parametrize(
    ("mark", "event"),
    [
        ("process", ("subprocess.Popen", "", ["/bin/vaultagent", "run"])),
        ("process", ("subprocess.Popen", "", ["python", "-m", "vaultagent"])),
        ("browser", ("subprocess.Popen", "", ["/usr/bin/chromium"])),
        ("models", ("import", "onnxruntime")),
    ],
)
def test_a_costly_deed_with_no_mark_is_noticed_here_and_in_a_child(request, mark, event):
    """`sys.audit` only announces the event. Nothing is started or imported."""
    sys.audit(*event)
    assert tiers.unmarked_uses(request.node) == {mark}
    subprocess.run([sys.executable, "-c", f"import sys; sys.audit(*{event})"], check=True)
    assert tiers.unmarked_uses(request.node) == {mark}


@pytest.mark.parametrize("arguments", [["say", "-"], ["status", "--json"], ["add", "nothing"]])
def test_a_forked_command_does_as_the_installed_one(rig, arguments):
    line = [COMMAND, *arguments, "--vault", str(rig.agent.vault.root)]
    real = subprocess.run(line, input=" ", capture_output=True, text=True, check=False)
    forked = forks.run_command(line, " ", 300)
    assert vars(forked) == vars(real)


def test_a_forked_child_can_be_killed_and_is_held_to_loopback(network_record):
    with child.Child(60) as forked:
        assert isinstance(forked._process, forks.Fork)
        with pytest.raises(Failure):  # the child's `report` follows as the event's last argument
            forked.call(partial(sys.audit, "socket.getaddrinfo", "example.invalid"), print)
        os.kill(forked._process.pid, signal.SIGKILL)
        assert forked._process.wait() == -signal.SIGKILL
    assert network_record.read_text() == "example.invalid\n"
    network_record.write_text("")
