"""How quick and how small the watching agent is."""

import os
import shutil
import subprocess
import sys
import time
from statistics import median
from unittest.mock import patch

import psutil

from tests.benchmarks.bench import show, timed
from tests.support import files
from tests.support.rig import until
from tests.support.servers.anthropic_api import KEY, AnthropicApi
from tests.support.servers.site import Site
from vaultagent.vault.watcher import SETTLE_SECONDS

DROPS = 5
ML_LIBRARIES = ("numpy", "ctranslate2", "onnxruntime", "tokenizers", "torch", "libavcodec")


def idle_megabytes(process):
    until(lambda: not process.children(), 300)
    time.sleep(3)
    loaded = " ".join(part.path for part in process.memory_maps())
    found = [name for name in ML_LIBRARIES if name in loaded]
    return (
        f"{process.memory_info().rss / 1e6:.0f} MB",
        f"ML libraries: {', '.join(found) or 'none'}",
    )


def drop(rig, link, number):
    (rig.root / f"Inbox/{number}.md").write_text(link)
    until(lambda: len(list(rig.root.glob("Library/*.md"))) > number)


def measure(bench, links, brain):
    rig = bench.rig()
    with rig.running() as started:
        process = psutil.Process(started.pid)
        show(f"memory, {brain} brain, idle before work", *idle_megabytes(process))
        if brain == "offline":
            waits = []
            for number in range(DROPS):
                until(lambda: not process.children())  # each drop meets a cold agent
                waits.append(timed(drop, rig, links[number], number)[0])
            show(
                "dropped link to note, cold", f"{median(waits):.2f} s", f"worst {max(waits):.2f} s"
            )
            show("  of which the settle", f"{SETTLE_SECONDS:.2f} s")
        (rig.root / "Inbox/All.md").write_text("\n".join(links))
        (rig.root / "Inbox/A.pdf").write_bytes(files.pdf([["Worms eat leaves all day."]] * 50))
        shutil.copy(files.DEMO_VIDEO, rig.root / "Inbox")
        until(lambda: time.sleep(1) or (rig.library[DROPS:] and not rig.queue), 600)
        show(
            f"memory, {brain} brain, idle after {len(rig.library)} sources",
            *idle_megabytes(process),
        )


def run(bench):
    with Site() as site, AnthropicApi() as api, bench.models():
        links = [
            site.serve(f"/{name}", html, "text/html") for name, (html, _) in bench.pages().items()
        ]
        with patch.dict(os.environ, VAULTAGENT_WHISPER_MODEL=str(bench.whisper())):
            measure(bench, links, "offline")
            hosted = {"BRAIN": "anthropic", "BRAIN_URL": api.base, "API_KEY": KEY}
            os.environ.update({f"VAULTAGENT_{key}": value for key, value in hosted.items()})
            measure(bench, links, "anthropic")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bare:
        show("memory, a bare Python process", idle_megabytes(psutil.Process(bare.pid))[0])
        bare.communicate(b"\n")
