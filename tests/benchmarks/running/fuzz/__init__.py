"""The project's own parsers on made-up input. FUZZ_SECONDS is for each; FUZZ_ONLY names some."""

import os
import secrets
from random import Random

from tests.benchmarks.bench import show
from tests.benchmarks.running.fuzz import addresses, notes, prose, subtitles, times
from tests.benchmarks.running.fuzz.search import Search

TARGETS = [one for part in (notes, addresses, subtitles, times, prose) for one in part.TARGETS]


def run(bench):
    seconds = float(os.environ.get("FUZZ_SECONDS", "60"))
    seed = int(os.environ.get("FUZZ_SEED") or secrets.randbits(32))
    only = os.environ.get("FUZZ_ONLY", "").split()
    assert {*only} <= {target.name for target in TARGETS}, "FUZZ_ONLY names no such parser"
    show("FUZZ_SEED", seed)
    faults = 0
    for target in (one for one in TARGETS if one.name in only or not only):
        search = Search(target, Random(seed))
        search.run(seconds)
        counts = f"cases, {search.long_cases:,} long ones, {len(search.faults)} faults"
        show(target.name, f"{search.cases:,}", counts)
        for place, case in search.faults.items():
            print(f"    {place}\n      {case[:600]}", flush=True)
        faults += len(search.faults)
    assert not faults, f"{faults} faults"
