"""Functions for a child process to import and run."""

import os
import time

from vaultagent.core.progress import Progress


def variable(report, name):
    print("noise", flush=True)
    report(Progress("reading", 0.5))
    return os.environ.get(name)


def crash(report):
    os._exit(7)


def hang(report):
    time.sleep(120)
