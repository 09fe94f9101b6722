"""Run a command in a forked process that is killed at one of its writes to the vault.

A point is the moment before, or the moment after, a link, a rename or an unlink. The vault has no
appends: a longer note is a new file too.
"""

import multiprocessing
import os
import signal
import sys
import threading
from itertools import count
from pathlib import Path

from tests.support import forks
from tests.support.guard import costly, loopback_only
from vaultagent.app import cli
from vaultagent.vault.disk import swap

_CALLS = [(os, "link"), (os, "rename"), (os, "replace"), (os, "unlink"), (swap, "exchange")]
# A server with no threads forks each process, so that none has to load the libraries.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "anthropic", "vaultagent.app.commands.memory"])


def run(root, command, point=0):
    """The exit status, and each point that was reached. `point` counts from 1, and 0 is none."""
    costly.note("process")
    record = root.with_name("points")
    record.write_text("")
    process = _FORKS.Process(target=_run, args=(root, command, point, dict(os.environ)))
    process.start()
    process.join(300)
    process.kill()
    return process.exitcode, record.read_text().splitlines()


def _run(root, command, point, environment):
    os.environ.clear()
    os.environ.update(environment)
    loopback_only.install()
    forks.fork_children()
    forks.skip_fsync()
    sys.stdout = sys.stderr = root.with_name("terminal").open("a", buffering=1)
    record = root.with_name("points").open("a", buffering=1)
    points, one_at_a_time = count(1), threading.Lock()

    def reach(description):
        with one_at_a_time:
            print(description, file=record)
            if next(points) == point:
                os.kill(os.getpid(), signal.SIGKILL)

    def watched(name, call):
        def calling(*paths, **options):
            target = Path(os.fsdecode(paths[-1]))
            if not target.is_relative_to(root) or target.suffix == ".tmp":
                return call(*paths, **options)
            reach(f"before {name} {target.relative_to(root)}")
            result = call(*paths, **options)
            reach(f"after {name} {target.relative_to(root)}")
            return result

        return calling

    for module, name in _CALLS:
        setattr(module, name, watched(name, getattr(module, name)))
    sys.argv = ["vaultagent", *command, "--vault", str(root)]
    cli.main()
