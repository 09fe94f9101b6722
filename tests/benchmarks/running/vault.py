"""A real vault is left as it was, and what it costs to keep up with a large one."""

import os
import random
import shutil
import time
from statistics import median
from unittest.mock import patch

import psutil

from tests.benchmarks.bench import show
from tests.support.rig import Rig, snapshot
from tests.support.servers.site import Site
from vaultagent.library.captures.capture import link_capture
from vaultagent.vault.disk.listing import Stamp

SIZES = (6_500, 10_000)
REPEATS = 7


def run(bench):
    left_alone(bench)
    rig = bench.rig()
    for start, size in zip((0, *SIZES), SIZES, strict=False):
        add_notes(rig, range(start, size))
        keeping_up(rig, size)


def add_notes(rig, numbers):
    """Each has properties, a tag and links. Every third is a source, and every tenth has code."""
    chance = random.Random(numbers.start)
    for number in numbers:
        prose = " ".join(f"word{chance.randrange(5000)}" for _ in range(60))
        source = f"agent_kind: article\nsource: https://example.org/{number}\n"
        rig.write(
            f"Notes/{number // 200}/Note {number}.md",
            f"---\n{'' if number % 3 else source}created: 2020-01-01\ntags: [a, b]\n---\n"
            f"{prose} [[Note {number // 2}]] [[Note {number // 3}|more]] #topic{number % 50}\n"
            + ("" if number % 10 else "\n```\ncode\n```\n"),
        )


def cost(label, work, repeats=REPEATS):
    """CPU time, which a busy machine disturbs least, and the calls of one more run."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    calls = {"stats": 0, "opens": 0}

    def counting(name, function):
        def counted(*arguments, **options):
            calls[name] += 1
            return function(*arguments, **options)

        return counted

    with (
        patch("os.stat", counting("stats", os.stat)),
        patch.object(Stamp, "of", counting("stats", Stamp.of)),  # a listing's own stat calls
        patch("io.open", counting("opens", open)),
    ):
        work()
    show(label, f"{1000 * median(times):.0f} ms", "{stats} stats, {opens} opens".format(**calls))


def keeping_up(rig, size):
    def start(afresh=False):
        cache = rig.agent.paths.cache
        rig.restart()
        for file in filter(lambda one: afresh and one.is_file(), cache.iterdir()):
            file.unlink()
        rig.agent.catalog.refresh()

    def submit():
        rig.agent.intake.submit([link_capture("https://example.org/0")])

    cost(f"{size} notes: first scan", lambda: start(afresh=True), 1)
    cost(f"{size} notes: a command's start", start, 3)
    began = time.process_time()
    rig.once()
    show(f"{size} notes: indexing the new ones", f"{time.process_time() - began:.1f} s")
    rig.settle()
    cost(f"{size} notes: a settled round", rig.step)
    cost(f"{size} notes: a round in which a scan is due", lambda: rig.step(after=1500))
    cost(f"{size} notes: submit", submit)
    cost(f"{size} notes: a turn", lambda: rig.say("Where is word7?"))
    rig.restart()
    with rig.running(unread=True) as resident:
        assert rig.command("search", "word7").returncode == 0
        memory = psutil.Process(resident.pid).memory_info().rss
        show(f"{size} notes: the resident's memory", f"{memory / 1e6:.0f} MB")


def left_alone(bench):
    rig = Rig(bench.scratch / "real-vault")
    shutil.copytree(bench.data / "vault-kepano", rig.root)
    for folder in (rig.root, *filter(lambda path: path.is_dir(), rig.root.rglob("*"))):
        folder.chmod(0o755)
    before = snapshot(rig.root)
    with Site() as site:
        assert rig.command("add", site.serve("/a")).returncode == 0
    assert rig.command("run", "--once").returncode == 0
    after = snapshot(rig.root)
    changed = [file for file in before if after.get(file) != before[file]]
    show("files changed by init, add and run", f"{len(changed)} of {len(before)}")
