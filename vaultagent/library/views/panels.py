"""A Library note as the panels of a canvas: chapters for a recording, sections for a text."""

import re
from dataclasses import dataclass
from itertools import accumulate

from vaultagent.brain.summary.extractive import ExtractiveSummaryWriter
from vaultagent.brain.summary.interface import Material, Part
from vaultagent.core.source_kinds import source_kind
from vaultagent.core.wording import Language, say
from vaultagent.engines.speech.types import Cue
from vaultagent.library.notes import draft, headings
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
    source = re.fullmatch(r"\[\[(.+)\]\]", note.get("source"))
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
    content = headings.text_of(note.body, "content")
    lines = content.split("\n")
    tops = [token for token in markdown.blocks(content) if token.level == 0 and token.map]
    blocks = ["\n".join(lines[slice(*token.map or ())]) for token in tops]
    if not blocks:
        return []
    titles = {at: blocks[at][4:].strip() for at, token in enumerate(tops) if token.tag == "h3"}
    plain = [
        [] if token.type == "heading_open" else draft.prose_of(blocks[at])
        for at, token in enumerate(tops)
    ]
    sizes = [1 + sum(map(len, paragraphs)) for paragraphs in plain]
    paged = source_kind(note.get("agent_kind")).layout == "pages"  # its headings are page numbers
    by_heading = not paged and 2 <= len(titles) <= _MOST_SECTIONS
    starts = sorted({0, *titles}) if by_heading else _by_topic(plain, sizes)
    spans = list(zip(starts, [*starts[1:], len(blocks)], strict=True))
    parts = (Part(tuple(text for block in plain[a:b] for text in block)) for a, b in spans)
    material = Material(note.get("title"), tuple(parts), chaptered=True)
    gists = ExtractiveSummaryWriter().summarize(material, language, lambda _: None).chapters
    opening = inert_line(say("canvas.opening", language))
    named = [Chapter(start, titles.get(start, opening) if by_heading else "") for start in starts]
    described = chapters.described(named, gists, language)
    panels = []
    for one, (start, end) in zip(described, spans, strict=True):
        passage = _passage(note, titles, start, language)
        panels.append(Panel(start, sum(sizes[start:end]), one.title, one.points, passage=passage))
    return panels


def _by_topic(plain: list[list[str]], sizes: list[int]) -> list[int]:
    times = [total / _CHARACTERS_PER_SECOND for total in accumulate(sizes, initial=0)]
    cues = [Cue(times[at], times[at + 1], " ".join(block)) for at, block in enumerate(plain)]
    return [times.index(start) for start in segmentation.chapter_starts(cues, times[-1])]


def _passage(note: Note, titles: dict[int, str], start: int, language: Language) -> str:
    above = next((titles[at] for at in sorted(titles, reverse=True) if at <= start), "")
    if above.startswith("[["):  # a link to that page of the PDF
        return above
    words = " ".join(markdown.prose(above)) or say("heading.content", language)
    anchor = " ".join(re.sub(r"[#|^:%\[\]\\<]", " ", words).split())
    return markdown.wikilink(note.path, anchor, say("canvas.section", language))
