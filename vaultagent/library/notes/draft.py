"""A source laid out for its note, before it is summarised."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from vaultagent.brain.summary.interface import Material, Part
from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.source_kinds import source_kind
from vaultagent.core.wording import Language, Message, say
from vaultagent.library.notes import headings, main_text
from vaultagent.library.recordings import chapters, screen_text, transcript
from vaultagent.library.recordings.chapters import Chapter, KeyFrame
from vaultagent.library.recordings.transcript import Paragraph
from vaultagent.sources.document import Document
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.inert import inert, inert_value
from vaultagent.vault.note import Note
from vaultagent.web import urls

_TITLE_CHARACTERS = 500


@dataclass(frozen=True)
class Attached:
    """A source's files in the vault."""

    original: str = ""
    pictures: Mapping[str, str] = field(default_factory=dict)  # by URL
    stills: tuple[KeyFrame, ...] = ()


@dataclass(frozen=True)
class Draft:
    title: str
    material: Material
    sections: Mapping[str, str] = field(default_factory=dict)  # inert, by name
    chapters: tuple[Chapter, ...] = ()
    own_chapters: bool = False


def title_of(document: Document, url: str, file: str) -> str:
    name = PurePosixPath(file or unquote(urlsplit(url).path)).stem
    return inert_value(document.title[:_TITLE_CHARACTERS]) or inert_value(name) or urls.host_of(url)


def of_document(
    document: Document, title: str, url: str, attached: Attached, language: Language
) -> Draft:
    if document.layout == "timed":
        return _of_recording(document, title, url, attached)
    _check_size(document.content + "".join(document.pages))
    if document.layout == "pages":
        text = _pages(document.pages, attached.original, language)
    else:
        text = inert(document.content, saved=attached.pictures.get, clipped=document.clipped)
    _check_size(text)
    return Draft(title, main_text.material_of(title, text, document.abstract), {"content": text})


def of_note(note: Note) -> Draft:
    """The draft of a source, from the note that was written for it earlier."""
    title = note.get("title")
    if source_kind(note.get("agent_kind")).layout != "timed":
        return Draft(title, main_text.material_of(title, headings.text_of(note.body, "content")))
    found = chapters.read(headings.text_of(note.body, "chapters")) or [Chapter(0)]
    spoken = list(transcript.read(headings.text_of(note.body, "transcript")))
    shown = list(transcript.read(headings.text_of(note.body, "screen")))
    material = _material(title, found, spoken, shown, [""] * len(found))
    if note.get("agent_chapters") != "source":
        found = [replace(chapter, title="") for chapter in found]
    return Draft(title, material, chapters=tuple(found))


def _of_recording(document: Document, title: str, url: str, attached: Attached) -> Draft:
    own = chapters.own_chapters(document)
    found = own or chapters.found_chapters(document)
    frames = [(one.time, one) for one in attached.stills]
    stills = chapters.group_by_chapter(found, frames, shown=True)
    found = [replace(one, stills=tuple(its)) for one, its in zip(found, stills, strict=True)]
    spoken = transcript.paragraphs_of(document.cues, [chapter.start for chapter in found])
    displayed = screen_text.fresh(document.seen.screens)
    shown = screen_text.paragraphs_of(displayed)
    screens = [(int(one.time), one) for one in displayed]
    slides = chapters.group_by_chapter(found, screens, shown=True)
    speech = chapters.group_by_chapter(found, [(one.start, one.text) for one in spoken])
    hints = [
        screen_text.heading(its[0], " ".join(said)) if its else ""
        for its, said in zip(slides, speech, strict=True)
    ]
    hints = [hint if hints.index(hint) == at else "" for at, hint in enumerate(hints)]
    sections = {
        "screen": screen_text.write(shown, url),
        "transcript": transcript.write(spoken, url),
    }
    _check_size("".join(sections.values()))
    material = _material(title, found, spoken, shown, hints)
    return Draft(title, material, sections, tuple(found), bool(own))


def _material(
    title: str,
    found: Sequence[Chapter],
    spoken: Sequence[Paragraph],
    shown: Sequence[Paragraph],
    hints: Sequence[str],
) -> Material:
    speech = chapters.group_by_chapter(found, [(one.start, one.text) for one in spoken])
    slides = chapters.group_by_chapter(found, [(one.start, one.text) for one in shown], shown=True)
    parts = (
        Part(tuple(said), " ".join(markdown.prose(chapter.title)) or hint, tuple(displayed))
        for chapter, said, displayed, hint in zip(found, speech, slides, hints, strict=True)
    )
    return Material(title, tuple(parts), chaptered=True)


def _pages(pages: Sequence[str], original: str, language: Language) -> str:
    """A page with no text of its own is linked if it may hold the end of the page before."""
    blocks = []
    for number, (before, page) in enumerate(pairwise(["", *pages]), 1):
        if before or page:
            label = say("note.page", language, number=number)
            blocks.append(markdown.wikilink(original, f"page={number}", label))
        if page:
            opened = (token for token in markdown.blocks(page) if token.type == "heading_open")
            highest = min((int(token.tag[1]) for token in opened), default=1)
            blocks.append(inert(page, top_heading=highest + 2))
    return "\n\n".join(blocks)


def _check_size(text: str) -> None:
    if len(text.encode(errors="replace")) > limits.TEXT_BYTES:
        raise NeedsOwner(Message("note.too_much_text", limit=limits.TEXT_BYTES // limits.MB))
