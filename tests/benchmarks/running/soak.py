"""Many captures in a large vault: memory and open files as they go, and then the idle CPU.

SOAK_SCALE=0.1 makes everything a tenth of the size, for a quick look.
"""

import os
import random
import time
from unittest.mock import patch

import psutil

from tests.benchmarks.bench import show
from tests.benchmarks.finding.index import made_up_vault, state
from tests.support.rig import until
from tests.support.servers.anthropic_api import KEY, AnthropicApi
from tests.support.servers.site import PROSE, Site, article

SCALE = float(os.environ.get("SOAK_SCALE", "1"))
NOTES, CAPTURES = round(10_000 * SCALE), round(2_000 * SCALE)
LINKS_PER_NOTE = 20
SAMPLES = 10
IDLE_SECONDS = max(60, 240 * SCALE)
MOST_IDLE_PERCENT = 0.5
# From the second sample to the last. The catalog keeps a line for each note.
MOST_GROWTH_MB, MOST_MORE_FILES = 10, 2


def cpu_seconds(process):
    """With its children, ended or not."""
    family = [process, *process.children(recursive=True)]
    return sum(sum(one.cpu_times()[:4]) for one in family)


def idle_percents(*processes):
    began, before = time.monotonic(), [cpu_seconds(one) for one in processes]
    time.sleep(IDLE_SECONDS)
    used = [cpu_seconds(one) - then for one, then in zip(processes, before, strict=True)]
    return [100 * seconds / (time.monotonic() - began) for seconds in used]


def come_to_rest(process):
    def resting():
        before = cpu_seconds(process)
        time.sleep(1)
        return cpu_seconds(process) - before < 0.02 and not process.children()

    until(resting, 600)


def drop(rig, site, numbers):
    words = " ".join(PROSE).lower().replace(".", "").split()
    for first in numbers[::LINKS_PER_NOTE]:
        links = []
        for number in range(first, min(first + LINKS_PER_NOTE, numbers.stop)):
            chance = random.Random(number)
            prose = [f"{' '.join(chance.sample(words, 30)).capitalize()}." for _ in range(8)]
            links.append(site.serve(f"/{number}", article(f"Page {number}", prose=prose)))
        (rig.root / f"Inbox/{first}.md").write_text("\n".join(links))


def capture_all(rig, site, process):
    samples, each = [], CAPTURES // SAMPLES
    for done in range(each, CAPTURES + 1, each):
        began = time.monotonic()
        drop(rig, site, range(done - each, done))

        def shelved(done=done):
            time.sleep(0.5)
            return len(list(rig.root.glob("Library/*.md"))) >= done

        until(shelved, 1800)
        rate = each / (time.monotonic() - began)
        come_to_rest(process)
        samples.append((process.memory_info().rss / 1e6, process.num_fds()))
        show(
            f"after {done} captures",
            f"{samples[-1][0]:.0f} MB",
            f"{samples[-1][1]} open files, {process.num_threads()} threads, {rate:.1f} a second",
        )
    return samples


def run(bench):
    with Site() as site, AnthropicApi() as api:
        settings = {"BRAIN": "anthropic", "BRAIN_URL": api.base, "API_KEY": KEY}
        settings |= {"DAILY_MODEL_CALLS": str(2 * CAPTURES), "DAILY_BUDGET_USD": "100"}
        with patch.dict(os.environ, {f"VAULTAGENT_{k}": v for k, v in settings.items()}):
            rig = made_up_vault(bench, NOTES)
            with rig.running(unread=True) as started, bench.rig().running(unread=True) as empty:
                process = psutil.Process(started.pid)
                until(lambda: time.sleep(1) or state(rig).get("notes", 0) >= NOTES, 3600)
                come_to_rest(process)
                show(f"{NOTES} notes, indexed", f"{process.memory_info().rss / 1e6:.0f} MB")
                samples = capture_all(rig, site, process)
                idle, baseline = idle_percents(process, psutil.Process(empty.pid))
    show("notes in the library", len(rig.library), f"left in the queue {len(rig.queue)}")
    show(f"idle CPU over {IDLE_SECONDS:.0f} s, of one core", f"{idle:.2f}%")
    show("  a resident in an empty vault, meanwhile", f"{baseline:.2f}%")
    assert (len(rig.library), len(rig.queue)) == (CAPTURES, 0)
    assert samples[-1][0] - samples[1][0] < MOST_GROWTH_MB, "memory grew"
    assert samples[-1][1] - samples[1][1] <= MOST_MORE_FILES, "files were left open"
    assert idle < MOST_IDLE_PERCENT, "it is not idle"
