"""F1 and time of the saved notes, beside bare trafilatura."""

import re
from collections import Counter
from statistics import mean, median

import trafilatura

from tests.benchmarks.bench import show, timed
from tests.benchmarks.reading import labelled_pages
from tests.support.rig import section
from tests.support.servers.site import Site

ROUNDS = 3


def shingles(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(1, len(words) - 3)) if words)


def f1(texts, pages):
    precisions, recalls = [], []
    for name, (_, truth) in pages.items():
        found, wanted = shingles(texts.get(name, "")), shingles(truth)
        shared = (found & wanted).total()
        precisions += [shared / found.total()] if found else []
        recalls.append(shared / wanted.total())
    precision, recall = mean(precisions), mean(recalls)
    return 2 * precision * recall / (precision + recall)


def bare(pages, **options):
    return {name: trafilatura.extract(html, **options) or "" for name, (html, _) in pages.items()}


def run(bench):
    pages = bench.pages()
    bare(pages)  # the baseline is timed warm
    baseline, whole = [], []
    with Site() as site:
        links = {
            name: site.serve(f"/{name}", html, "text/html") for name, (html, _) in pages.items()
        }
        for _ in range(ROUNDS):
            seconds, plain = timed(bare, pages)
            baseline.append(seconds)
            rig = bench.rig()
            for name, link in links.items():
                (rig.root / f"Inbox/{name}.md").write_text(link)
            whole.append(timed(rig.command, "run", "--once")[0])
    saved = {
        note.get("source").rpartition("/")[2]: re.sub(
            r"\]\([^)\s]*\)", "]", section(note, "content")
        )
        for note in rig.library
    }
    show("pages saved", f"{len(saved)} of {len(pages)}")
    show("F1, saved notes", f"{f1(saved, pages):.3f}")
    show("F1, bare trafilatura as text", f"{f1(plain, pages):.3f}")
    precise = bare(pages, favor_precision=True, include_comments=False)
    show("F1, trafilatura with favor_precision, no comments", f"{f1(precise, pages):.3f}")
    held_back = {
        page.name: pages[page.name]
        for page in labelled_pages.articles(bench.data)
        if page.is_held_back
    }
    baselines = f"trafilatura {f1(plain, held_back):.3f}, precise {f1(precise, held_back):.3f}"
    show(f"F1, the {len(held_back)} pages held back", f"{f1(saved, held_back):.3f}", baselines)
    ratio = median(whole) / median(baseline)
    show("time, `run --once` from process start", f"{median(whole):.2f} s", f"{ratio:.1f}x")
    show("time, bare trafilatura, warm and in memory", f"{median(baseline):.2f} s")
