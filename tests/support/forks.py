"""Start the command, or one of the agent's children, by forking a process that has its imports.

Importing costs a command up to four seconds and a child up to two, and a fork costs hundredths.
Each fork is still a new process, with the environment, folder and streams that it is given.

This file is also the servers' script, so it imports nothing of the tests'.
"""

import gc
import importlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from types import SimpleNamespace

from vaultagent.engines import child

SERVERS = "FORK_SERVERS"  # the variable that names the folder of the servers' sockets
# Nothing here may start a thread, or read a variable that a test sets, while it is imported.
_LIBRARIES = {
    "command": ("anthropic", "telegram", "genai_prices", "rich.progress"),
    "child": ("av", "chromadb", "PIL.Image", "pypdfium2", "yt_dlp.extractor.extractors"),
}


class Fork:
    """As much of a `subprocess.Popen` as the agent and the rig use."""

    def __init__(self, kind, arguments, environment, streams):
        with socket.socket(socket.AF_UNIX) as link:
            link.connect(f"{os.environ[SERVERS]}/{kind}")
            socket.send_fds(link, [b"."], [stream.fileno() for stream in streams])
            self._server = Connection(link.detach())
        self._server.send((list(arguments), dict(environment), Path.cwd()))
        self.pid, self.returncode = self._server.recv(), None

    def poll(self):
        return self.wait(0)

    def wait(self, timeout=None):
        """The exit status, or None if it is still running after `timeout` seconds."""
        if self.returncode is None and select.select([self._server], [], [], timeout)[0]:
            # Several threads may wait, so the status is only peeked at.
            with socket.socket(fileno=os.dup(self._server.fileno())) as link:
                self.returncode = json.loads(link.recv(16, socket.MSG_PEEK))
        return self.returncode


def run_command(arguments, typed, seconds):
    """Like `subprocess.run` on the installed command, with its output captured as text."""
    with ExitStack() as stack:
        streams = [stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3)]
        streams[0].write(typed or "")
        streams[0].seek(0)
        fork = Fork("command", arguments, os.environ, streams)
        if fork.wait(seconds) is None:
            os.kill(fork.pid, signal.SIGKILL)
            raise subprocess.TimeoutExpired(arguments, seconds)
        for stream in streams:
            stream.seek(0)
        output, errors = (stream.read() for stream in streams[1:])
    return subprocess.CompletedProcess(arguments, fork.returncode, output, errors)


def can_fork(environment):
    """Python reads some variables only as it starts, so a test that sets one needs a real start."""
    if SERVERS not in os.environ:
        return False
    usual = json.loads(Path(os.environ[SERVERS], "variables").read_text())
    return usual == _read_at_start(environment)


def fork_children():
    """From here on, this process forks the agent's children whenever it can."""
    child.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": _start_child})


def skip_fsync():
    """No test cuts the power, and what a killed process wrote reaches the disk without it."""
    os.fsync = lambda descriptor: None


@contextmanager
def serving():
    """The servers. Each loads when it is first asked, and ends when its input is closed."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        Path(folder, "variables").write_text(json.dumps(_read_at_start(os.environ)))
        for kind in _LIBRARIES:
            with socket.create_server(f"{folder}/{kind}", family=socket.AF_UNIX) as listener:
                line = [sys.executable, "-P", __file__, kind, str(listener.fileno())]
                stack.enter_context(
                    subprocess.Popen(line, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
                )
        yield folder


def _read_at_start(environment):
    return {
        name: value for name, value in environment.items() if name.startswith(("PYTHON", "LC_"))
    }


def _start_child(line, env, **options):
    if not can_fork(env):
        return subprocess.Popen(line, env=env, **options)
    (calls_in, calls_out), (replies_in, replies_out) = os.pipe(), os.pipe()
    with (
        os.fdopen(calls_in) as calls,
        os.fdopen(replies_out, "w") as replies,
        Path(os.devnull).open("w") as nowhere,
    ):
        fork = Fork("child", ["-c"], env, [calls, replies, nowhere])
    fork.stdin, fork.stdout = os.fdopen(calls_out, "wb"), os.fdopen(replies_in, "rb")
    return fork


def _load(kind):
    """Import what a fork of this kind would. Returns the function that the fork runs."""
    for name in _LIBRARIES[kind]:
        importlib.import_module(name)
    if kind == "child":
        from vaultagent.sources.formats import web_page

        web_page.warm_up(lambda progress: None)
        return child.serve
    from vaultagent.app import cli

    for name in cli.COMMANDS:
        cli.function_of(name)
    fork_children()
    skip_fsync()
    return cli.main


def _serve(kind, listener):
    """Runs in the server, and returns only in a fork, with the function that it is to run."""
    main = None
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no zombies are left
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        main = main or _load(kind)
        gc.freeze()
        with listener.accept()[0] as link:
            if os.fork() == 0:
                listener.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _fork_and_report(link)
                return main
    os._exit(0)


def _fork_and_report(link):
    """Returns in a new fork. The process that called it stays to report the fork's exit status."""
    streams = socket.recv_fds(link, 1, 3)[1]
    with Connection(link.detach()) as asker:
        sys.argv, environment, folder = asker.recv()
        if pid := os.fork():
            for stream in streams:
                os.close(stream)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            with suppress(OSError):
                os.write(asker.fileno(), str(status).encode())
            os._exit(0)
        os.setsid()
        asker.send(os.getpid())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()


if __name__ == "__main__":
    _serve(sys.argv[1], socket.socket(fileno=int(sys.argv[2])))()
