"""The plugin in Chromium: its size, its frames and how soon things show."""

from tests.benchmarks.bench import show
from tests.support import browser


def run(bench):
    assert not browser.lack(), browser.lack()
    done = browser.node("test/pictures.mjs", bench.scratch)
    assert done.returncode == 0, done.stdout
    for line in done.stdout.splitlines():
        label, _, figures = line.partition(": ")
        value, _, note = figures.partition("; ")
        show(label, value, note)
