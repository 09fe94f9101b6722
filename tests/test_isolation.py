import subprocess
import sys

import pytest

from tests.support.guard.loopback_only import is_loopback

# sys.audit only announces the event to the hooks. Nothing is looked up or connected to.
ANNOUNCE = "import sys; sys.audit('socket.getaddrinfo', 'example.invalid', 80, 0, 0, 0)"


def test_only_loopback_passes():
    assert all(map(is_loopback, ["127.0.0.1", "::1", "localhost", b"127.0.0.2"]))
    assert not any(map(is_loopback, ["192.0.2.1", "example.invalid", "localhost.invalid"]))


def test_the_guard_holds_here_and_in_child_processes(network_record):
    with pytest.raises(PermissionError):
        exec(ANNOUNCE)
    child = subprocess.run([sys.executable, "-c", ANNOUNCE], capture_output=True, check=False)
    assert b"only to loopback" in child.stderr
    assert network_record.read_text().split() == ["example.invalid"] * 2
    network_record.write_text("")
