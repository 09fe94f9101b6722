"""A resident that is in the middle of something slow, and is then sent SIGTERM."""

import os
import shutil
import sys
import threading
import time
from contextlib import contextmanager, suppress
from unittest.mock import patch

import psutil

from tests.support import files
from tests.support.rig import until
from tests.support.servers.anthropic_api import KEY, AnthropicApi
from tests.support.servers.site import Site
from vaultagent.app.resident import ipc

_QUESTION = "What are the beds made of?"


def _settings(**values):
    return patch.dict(os.environ, {f"VAULTAGENT_{k.upper()}": v for k, v in values.items()})


def _drop(rig, name, text):
    os.utime(rig.write(f"Inbox/{name}", text), (0, 0))  # so old that it need not settle


def _at_stage(rig, stage):
    state = ipc.ask(rig.agent.paths.state, {"ask": "status"}) or {}
    return any(one["stage"] == stage for one in state.get("progress", {}).values())


@contextmanager
def _released():
    try:
        yield (release := threading.Event())
    finally:
        release.set()


@contextmanager
def transcription(rig):
    """Each of these yields what tells that the work is under way."""
    os.utime(shutil.copy(files.DEMO_VIDEO, rig.agent.vault.root / "Inbox"), (0, 0))
    yield lambda process: _at_stage(rig, "listening")


@contextmanager
def download(rig):
    def stalling(handler):
        handler.send_response(200)
        handler.send_header("Content-Type", "video/mp4")
        handler.send_header("Content-Length", str(10**8))
        handler.end_headers()
        handler.wfile.write(files.DEMO_VIDEO.read_bytes())
        release.wait()

    with Site() as site, _released() as release:
        _drop(rig, "A.md", site.serve("/talk.mp4", stalling))
        yield lambda process: _at_stage(rig, "downloading")


@contextmanager
def model_call(rig):
    with AnthropicApi() as api, _released() as release:
        api.always = lambda handler: release.wait()
        _drop(rig, "A.md", _QUESTION)
        with _settings(brain="anthropic", brain_url=api.base, api_key=KEY):
            yield lambda process: api.calls


@contextmanager
def model_program(rig):
    _drop(rig, "A.md", _QUESTION)
    with _settings(brain="cli", cli_command=f"{sys.executable},-c,import time; time.sleep(99)"):
        yield lambda process: any("-P" not in one.cmdline() for one in process.children())


KINDS = {one.__name__: one for one in (transcription, download, model_call, model_program)}


def stop_during(kind, rig):
    """The exit status, the seconds until it and its children were gone, and those that stayed."""
    with KINDS[kind](rig) as under_way, rig.running(unread=True) as resident:
        process = psutil.Process(resident.pid)
        until(lambda: under_way(process))
        children, began = process.children(recursive=True), time.monotonic()
        resident.terminate()
        status = resident.wait(60)
        with suppress(AssertionError):
            until(lambda: not any(map(_is_alive, children)), 20)
        seconds, orphans = time.monotonic() - began, list(filter(_is_alive, children))
        for orphan in orphans:
            orphan.kill()
        return status, seconds, len(orphans)


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
