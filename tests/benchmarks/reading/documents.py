"""Titles, headings and speed of the notes made from PDFs, beside plain pypdfium2.

The labels are docling's reading of each file. One of the three files was held back. Its first
score missed the title, and the rule for titles was then changed, so only its headings are unseen.
"""

import re
from statistics import median

import pypdfium2

from tests.benchmarks.bench import show, timed
from tests.support.rig import section
from vaultagent.core.progress import ignore_progress
from vaultagent.sources.pdf import pages
from vaultagent.sources.pdf.spelling import letters_of

HELD_BACK = "multi_page"
ROUNDS = 5


def headings(markdown):
    without_code = re.sub(r"(?ms)^```.*?^```", "", markdown)
    return [letters_of(text) for text in re.findall(r"(?m)^#+ (.+)", without_code)]


def plain(file):
    """The title field, and each page's text."""
    with pypdfium2.PdfDocument(file) as pdf:
        texts = [page.get_textpage().get_text_range() for page in pdf]
        return pdf.get_metadata_dict().get("Title", ""), texts


def score(rig, file):
    labelled = file.with_suffix(".md").read_text()
    (note,) = (one for one in rig.library if file.name in one.get("source"))
    title, wanted = letters_of(note.get("title")), headings(labelled)
    found = headings(section(note, "content"))
    name = f"{file.stem} (held back)" if file.stem == HELD_BACK else file.stem
    # A file that starts in the middle of a paper has no title, and keeps its name.
    right = wanted[0] if labelled.startswith("#") else letters_of(file.stem)
    by_field = letters_of(plain(file)[0] or file.stem) == right
    show(f"{name}: title is right", str(title == right), f"pypdfium2's field: {by_field}")
    kept = sum(heading in (title, *found) for heading in wanted)
    extra = sum(heading not in wanted for heading in found)
    show(f"{name}: headings", f"{kept} of {len(wanted)}", f"{extra} more; pypdfium2 marks none")


def run(bench):
    files = sorted((bench.data / "documents").glob("*.pdf"))
    count = sum(len(plain(file)[1]) for file in files)
    rig = bench.rig()
    for file in files:
        (rig.root / "Inbox" / file.name).write_bytes(file.read_bytes())
    whole, _ = timed(rig.command, "run", "--once")
    for file in files:
        score(rig, file)
    for label, reader in (
        ("reading, warm", lambda file: pages.read(ignore_progress, file)),
        ("plain pypdfium2, warm", plain),
    ):
        rounds = [sum(timed(reader, file)[0] for file in files) for _ in range(ROUNDS)]
        show(f"pages a second, {label}", f"{count / median(rounds):.0f}")
    show(
        "pages a second, `run --once` from process start", f"{count / whole:.1f}", f"{count} pages"
    )
