"""Word F1 of the notes made from pages of seven types, beside bare trafilatura."""

import re
from collections import Counter, defaultdict
from functools import partial
from statistics import mean

import trafilatura

from tests.benchmarks.bench import show, timed
from tests.benchmarks.reading import labelled_pages
from tests.support.rig import section


def f1(text, labelled):
    found, wanted = (Counter(re.findall(r"\w+", one.lower())) for one in (text, labelled))
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0


def name_of(note):
    return re.search(r"(\w+)\.html", note.get("agent_file") or note.get("source"))[1]


def bare(pages):
    return {page.name: trafilatura.extract(page.html) or "" for page in pages}


def run(bench):
    pages = [page for page in labelled_pages.web(bench.data) if page.is_held_back]
    bare(pages[:10])  # the baseline is timed warm
    baseline, plain = timed(bare, pages)
    rig = bench.rig()
    for page in pages:
        (rig.root / f"Inbox/{page.name}.html").write_bytes(page.html)
    seconds, _ = timed(partial(rig.command, seconds=1800), "run", "--once")
    saved = {
        name_of(note): re.sub(r"\]\([^)\s]*\)", "]", section(note, "content"))
        for note in rig.library
    }

    scores = defaultdict(list)
    for page in sorted(pages, key=lambda page: page.type):
        pair = [f1(texts.get(page.name, ""), page.content) for texts in (saved, plain)]
        scores["all types"].append(pair)
        scores[page.type].append(pair)
    show("pages saved", f"{len(saved)} of {len(pages)}")
    for kind, pairs in scores.items():
        ours, theirs = map(mean, zip(*pairs, strict=True))
        show(f"F1, {kind}, {len(pairs)} pages", f"{ours:.3f}", f"trafilatura {theirs:.3f}")
    show("time, `run --once` from process start", f"{seconds:.1f} s", f"{seconds / baseline:.1f}x")
    show("time, bare trafilatura, warm and in memory", f"{baseline:.1f} s")
