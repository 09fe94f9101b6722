"""Words, formulas and footnotes of saved notes, against what Web Clipper makes of each page."""

import re
from collections import Counter
from statistics import mean

import trafilatura

from tests.benchmarks.bench import show
from tests.support.rig import section
from tests.support.servers.site import Site

CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
FORMULA = re.compile(r"\$\$(.+?)\$\$|(?<!\\)\$(?!\s)([^$]+?)(?<![\s\\])\$(?!\d)", re.DOTALL)
SPELLING = re.compile(r"\\(left|right|displaystyle|mathrm|text)(?![a-z])|(?<!\\)\\[,;! ]|[\s{}]")


def words(text):
    return Counter(re.findall(r"\w+", re.sub(r"\]\([^)\s]*\)", "]", text).lower()))


def f1(found, wanted):
    return 2 * (found & wanted).total() / max(1, found.total() + wanted.total())


def formulas(text):
    """Each formula's TeX, less the spacing and grouping in which two right ones may differ."""
    found = FORMULA.findall(CODE.sub("", text))
    return Counter(SPELLING.sub("", display or inline) for display, inline in found)


def footnotes(text):
    """The first words of each note that has a mark."""
    notes = re.findall(r"^\[\^([\w-]+)\]:(.*)", text, re.MULTILINE)
    cited = [note for label, note in notes if text.count(f"[^{label}]") > 1]
    return Counter(tuple(words(note))[:5] for note in cited)


def report(title, names, wanted, results):
    print(f"  {title}, {len(names)} pages")
    for label, texts in results.items():
        scores = [f1(words(texts.get(name, "")), words(wanted[name])) for name in names]
        show(f"  word F1, {label}", f"{mean(scores):.3f}")
        for kind in (formulas, footnotes):
            pairs = [(kind(texts.get(name, "")), kind(wanted[name])) for name in names]
            written = sum(min(found.total(), right.total()) for found, right in pairs)
            same = sum((found & right).total() for found, right in pairs)
            total = sum(right.total() for _, right in pairs)
            show(f"    {kind.__name__}", f"{written} of {total}", f"{same} with the same text")


def saved_notes(bench, pages):
    rig = bench.rig()
    with Site() as site:
        for name, html in pages.items():
            (rig.root / f"Inbox/{name}.md").write_text(site.serve(f"/{name}", html))
        rig.command("run", "--once")
    return {note.get("source").rpartition("/")[2]: section(note, "content") for note in rig.library}


def run(bench):
    files = sorted((bench.data / "markup").glob("*.html"), key=lambda file: file.stem)
    pages = {file.stem: file.read_text() for file in files}
    # Each expected file opens with the page's facts, in a fence.
    wanted = {file.stem: file.with_suffix(".md").read_text().split("```", 2)[2] for file in files}
    results = {
        "saved notes": saved_notes(bench, pages),
        "trafilatura as Markdown": {
            name: trafilatura.extract(html, output_format="markdown", include_links=True) or ""
            for name, html in pages.items()
        },
    }
    # Names start with the kind of page, so every third one is a third of each kind.
    held_back = list(pages)[2::3]
    report("held back", held_back, wanted, results)
    report("tuned on", [name for name in pages if name not in held_back], wanted, results)
