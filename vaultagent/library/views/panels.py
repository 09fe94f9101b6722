"""A Library note as the panels of a canvas: chapters for a recording, sections for a text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from vaultagent.brain.summary.extractive import ExtractiveSummaryWriter
from vaultagent.brain.summary.interface import Material
from vaultagent.core.source_kinds import source_kind
from vaultagent.core.wording import Language, say
from vaultagent.engines.speech.types import Cue
from vaultagent.library.notes import headings, main_text
from vaultagent.library.notes.text_blocks import TextBlock
from vaultagent.library.recordings import chapters, segmentation, transcript
from vaultagent.library.recordings.chapters import Chapter, KeyFrame
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note

_CHARACTERS_PER_SECOND = 15  # a text is cut as if it were read aloud
_MOST_SECTIONS = 24


@dataclass(frozen=True)
class Panel:
    """One chapter or section on a canvas. All of its text is Markdown."""

    place: int  # seconds into a recording, or blocks into a text
    extent: float
    title: str
    points: tuple[str, ...]
    stills: tuple[KeyFrame, ...] = ()
    time: str = ""
    moment: str = ""  # its time as a link that plays from there, where the source allows
    passage: str = ""  # a link to its place in the note


def panels_of(note: Note, language: Language) -> list[Panel]:
    if source_kind(note.get("agent_kind")).layout == "timed":
        return _of_recording(note, language)
    return _of_text(note, language)


def _of_recording(note: Note, language: Language) -> list[Panel]:
    found = chapters.read(headings.text_of(note.body, "chapters"))
    spoken = transcript.read(headings.text_of(note.body, "transcript"))
    blocks = chapters.group_by_chapter(found, [(one.start, one.block) for one in spoken])
    length = note.get("agent_length")
    end = transcript.seconds_of(length) if re.fullmatch(r"\d+(:\d+)+", length) else 0
    ends = [*(chapter.start for chapter in found[1:]), end]
    label = say("canvas.transcript", language)
    return [
        Panel(
            chapter.start,
            max(1, until - chapter.start),
            chapter.title,
            chapter.points,
            chapter.stills,
            transcript.clock_time(chapter.start),
            _moment(note, chapter.start),
            markdown.wikilink(note.path, f"^{its[0]}", label) if its else "",
        )
        for chapter, until, its in zip(found, ends, blocks, strict=False)
    ]


def dropped_file(note: Note) -> str:
    """A link to the note's dropped file. In the inbox it is a bare name, which survives a move."""
    source = re.fullmatch(r"\[\[(.+)\]\]", note.get("agent_file") or note.get("source"))
    if not source or not markdown.can_link(source[1]):
        return ""
    return source[1] if "/Processed/" in source[1] else source[1].rpartition("/")[2]


def _moment(note: Note, seconds: int) -> str:
    time = transcript.clock_time(seconds)
    if name := dropped_file(note):
        return markdown.wikilink(name, f"t={seconds}", time)
    link = transcript.time_link(seconds, note.get("source"))
    return link if link.endswith(")") else ""


def _of_text(note: Note, language: Language) -> list[Panel]:
    blocks = main_text.main_blocks(headings.text_of(note.body, "content"))
    titles = _section_titles(blocks)
    sizes = [1 + len(block.text) for block in blocks]
    starts = sorted({0, *titles}) if titles else _by_topic(blocks, sizes)
    spans = [
        (start, end)
        for start, end in pairwise([*starts, len(blocks)])
        if _has_a_panel(blocks[start:end], start in titles)
    ]
    parts = (main_text.part_of(blocks[start:end]) for start, end in spans)
    material = Material(note.get("title"), tuple(parts), chaptered=True)
    gists = ExtractiveSummaryWriter().summarize(material, language, lambda _: None).chapters
    opening = say("canvas.opening", language) if titles else ""
    named = [Chapter(start, inert_line(titles.get(start, opening))) for start, _ in spans]
    described = chapters.described(named, gists, language)
    panels = []
    for one, (start, end) in zip(described, spans, strict=True):
        passage = _passage(note, blocks, start, language)
        panels.append(Panel(start, sum(sizes[start:end]), one.title, one.points, passage=passage))
    return panels


def _section_titles(blocks: Sequence[TextBlock]) -> dict[int, str]:
    """The headings of a text's main sections by their place, if a canvas has room for them."""
    found = {at: block for at, block in enumerate(blocks) if block.role == "heading"}
    for level in sorted({block.level for block in found.values()}):
        titles = {at: block.text for at, block in found.items() if block.level <= level}
        if len(titles) >= 2:
            return titles if len(titles) <= _MOST_SECTIONS else {}
    return {}


def _has_a_panel(blocks: Sequence[TextBlock], titled: bool) -> bool:
    """A byline above the first heading is no section, and nor is a heading with nothing below."""
    if titled:
        return any(block.text for block in blocks[1:])
    return any(block.role in ("prose", "row") or block.listed for block in blocks)


def _by_topic(blocks: Sequence[TextBlock], sizes: Sequence[int]) -> list[int]:
    if not blocks:
        return []
    times = [total / _CHARACTERS_PER_SECOND for total in accumulate(sizes, initial=0)]
    cues = [Cue(times[at], times[at + 1], block.text) for at, block in enumerate(blocks)]
    return [times.index(start) for start in segmentation.chapter_starts(cues, times[-1])]


def _passage(note: Note, blocks: Sequence[TextBlock], start: int, language: Language) -> str:
    """A link to that page of a PDF, or else to the heading above."""
    above = blocks[start::-1]
    if page := next((block.source for block in above if block.role == "page"), ""):
        return page
    heading = next((block.source for block in above if block.role == "heading"), "")
    words = " ".join(markdown.prose(f"# {heading}")) or say("heading.content", language)
    anchor = " ".join(re.sub(r"[#|^:%\[\]\\<]", " ", words).split())
    return markdown.wikilink(note.path, anchor, say("canvas.section", language))
