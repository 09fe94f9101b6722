"""The text of a Library note."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from vaultagent.brain import offline
from vaultagent.brain.interface import Material, Part, Summary
from vaultagent.core import limits
from vaultagent.core.cache import digest
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import LANGUAGES, Language, Message, say
from vaultagent.library import chapters, headings, transcript
from vaultagent.library.chapters import Chapter
from vaultagent.library.summaries import Outcome
from vaultagent.sources.document import Document
from vaultagent.vault import markdown, properties
from vaultagent.vault.files import Note
from vaultagent.vault.inert import inert, inert_line, inert_tag, inert_value
from vaultagent.web import urls

_TITLE_CHARACTERS = 500
_DESCRIPTION_CHARACTERS = 300


@dataclass(frozen=True)
class Draft:
    """A source laid out for its note, before it is summarised."""

    title: str
    text: str  # inert: the note's last section
    material: Material
    chapters: tuple[Chapter, ...] = ()
    own_chapters: bool = False


def title_of(document: Document, url: str, file: str) -> str:
    name = PurePosixPath(file or unquote(urlsplit(url).path)).stem
    return inert_value(document.title[:_TITLE_CHARACTERS]) or inert_value(name) or urls.host_of(url)


def draft(
    document: Document, title: str, url: str, saved: Mapping[str, str], language: Language
) -> Draft:
    """`saved` has the vault's copy of each picture by its URL, and of a PDF under ""."""
    if document.kind in ("video", "audio"):
        own = chapters.own_chapters(document)
        found = own or chapters.found_chapters(document)
        paragraphs = transcript.paragraphs_of(document.cues, [chapter.start for chapter in found])
        material = Material(title, chapters.parts_of(found, paragraphs), chaptered=True)
        return Draft(title, transcript.write(paragraphs, url), material, tuple(found), bool(own))
    _check_size(document.content + "".join(document.pages))
    if document.kind == "pdf":
        text = _pages(document.pages, saved[""], language)
        plain = [paragraph for page in document.pages for paragraph in page.split("\n\n") if page]
    else:
        text = inert(document.content, saved=saved.get)
        plain = _prose(text)
    _check_size(text)
    return Draft(title, text, Material(title, (Part(tuple(plain)),)))


def draft_from(note: Note) -> Draft:
    """The same, from a note that was written earlier."""
    title = note.get("title")
    if spoken := headings.text_of(note.body, "transcript"):
        found = chapters.read(headings.text_of(note.body, "chapters"))
        own = note.get("agent_chapters") == "source"
        found = (
            [Chapter(0)] if not found else found if own else [replace(c, title="") for c in found]
        )
        material = Material(title, chapters.parts_of(found, list(transcript.read(spoken))), True)
        return Draft(title, spoken, material, tuple(found), own)
    text = headings.text_of(note.body, "content")
    return Draft(title, text, Material(title, (Part(tuple(_prose(text))),)))


def compose(
    document: Document,
    drafted: Draft,
    outcome: Outcome,
    *,
    source: str,
    other_ids: Sequence[str],
    companion: str,
    today: date,
    language: Language,
) -> str:
    """`companion` is the path of the canvas or the PDF that goes with the note, if there is one."""
    timed = document.kind in ("video", "audio")
    lead = []
    if document.remark:
        lead.append(f"> [!warning] {inert_line(document.remark.render(language))}")
    if companion:
        label = say("note.canvas" if companion.endswith(".canvas") else "note.pdf", language)
        lead.append(markdown.wikilink(companion, label=label))
    body = "".join(f"{line}\n\n" for line in lead)
    body += headings.section("transcript" if timed else "content", drafted.text, language)
    body = _summarised(body, drafted, outcome, source, language).rstrip("\n") + "\n"
    description = document.description.strip().partition("\n")[0] or outcome.summary.text
    fields: properties.Changes = {
        "title": drafted.title,
        "source": source,
        "author": [inert_value(name[:200]) for name in document.authors[:20]] or None,
        "published": _day(document.published),
        "created": today.isoformat(),
        "description": inert_value(_shortened(description)) or None,
        "tags": _tags(document.tags, outcome.summary),
        "agent_kind": document.kind,
        "agent_summarizer": outcome.summary.by,
        "agent_length": transcript.clock_time(document.seconds) if document.seconds else None,
        "agent_chapters": "source" if drafted.own_chapters else None,
        "agent_ids": list(other_ids) or None,
        "agent_upgrade": _seal(body) if outcome.model_down else None,
    }
    return properties.compose(fields, body)


def upgraded(note: Note, drafted: Draft, outcome: Outcome) -> str:
    """The note with the model's summary, or as it is if the owner has edited it."""
    if not awaits_upgrade(note):
        return note.text
    language = headings.language_of(note.body, "en")
    body = _summarised(note.body, drafted, outcome, note.get("source"), language)
    tags = properties.texts_of(note.properties.get("tags"))
    changes: properties.Changes = {
        "agent_summarizer": outcome.summary.by,
        "agent_upgrade": None,
        "tags": _tags(tags, outcome.summary),
    }
    return properties.splice(properties.with_body(note.text, body), changes)


def awaits_upgrade(note: Note) -> bool:
    return not note.problem and note.get("agent_upgrade") == _seal(note.body)


def _seal(body: str) -> str:
    """Tells whether the agent's own text has been edited. "Your note" is not its own."""
    return digest(headings.put(body, "your_note", "", "en").strip())


def _summarised(
    body: str, drafted: Draft, outcome: Outcome, source: str, language: Language
) -> str:
    summary = outcome.summary
    for old_language in LANGUAGES:
        body = body.replace(f"*{say('note.offline_for_now', old_language)}*\n\n", "", 1)
    body = headings.put(body, "summary", inert_line(summary.text), language)
    points = markdown.listing(list(filter(None, map(inert_line, summary.points))))
    body = headings.put(body, "key_points", points, language)
    if len(drafted.chapters) > 1:
        described = chapters.described(drafted.chapters, summary.chapters, language)
        body = headings.put(body, "chapters", chapters.write(described, source), language)
    if summary.by != offline.NAME or not summary.text:
        return body
    label = Message("note.offline_for_now" if outcome.model_down else "note.offline")
    if outcome.declined:
        label = Message("note.offline_because", reason=outcome.declined)
    at = re.search(r"^## ", body, re.MULTILINE)
    start = at.start() if at else 0
    return f"{body[:start]}*{inert_line(label.render(language))}*\n\n{body[start:]}"


def _pages(pages: Sequence[str], pdf: str, language: Language) -> str:
    blocks = []
    for number, page in enumerate(pages, 1):
        if page:
            label = say("note.page", language, number=number)
            blocks.append(f"### {markdown.wikilink(pdf, f'page={number}', label)}")
            blocks += map(inert_line, page.split("\n\n"))
    return "\n\n".join(blocks)


def _prose(text: str) -> list[str]:
    return markdown.prose(re.sub(r"(?<!\\)(### |!)\[\[[^\]\n]*\]\]", "", text))


def _check_size(text: str) -> None:
    if len(text.encode(errors="replace")) > limits.TEXT_BYTES:
        raise NeedsOwner(Message("note.too_much_text", limit=limits.TEXT_BYTES // limits.MB))


def _tags(own: Sequence[str], summary: Summary) -> list[str] | None:
    tags = [inert_value(tag) for tag in own]
    for tag in filter(None, map(inert_tag, summary.tags)):
        if tag not in map(str.lower, tags):
            tags.append(tag)
    return tags or None


def _day(text: str) -> str | None:
    with suppress(ValueError):
        return date.fromisoformat(text[:10]).isoformat()
    return None


def _shortened(text: str) -> str:
    if len(text) <= _DESCRIPTION_CHARACTERS:
        return text
    cut = text[:_DESCRIPTION_CHARACTERS]
    return (cut.rpartition(" ")[0] or cut) + "…"
