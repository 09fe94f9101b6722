"""The text of a Library note."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date

from vaultagent.brain.summary import extractive
from vaultagent.brain.summary.interface import Summary
from vaultagent.core.cache import digest
from vaultagent.core.wording import LANGUAGES, Language, Message, say
from vaultagent.library.notes import footnote_labels, headings
from vaultagent.library.notes.draft import Draft
from vaultagent.library.notes.summarizer import SummaryResult
from vaultagent.library.recordings import chapters, transcript
from vaultagent.sources.document import Document
from vaultagent.text.cut import at_a_word
from vaultagent.vault.markup import block_ids, markdown, properties
from vaultagent.vault.markup.inert import inert_line, inert_prose, inert_value
from vaultagent.vault.note import Note

AWAITS_RELATED = "agent_related"

_DESCRIPTION_CHARACTERS = 300


def compose(
    document: Document,
    drafted: Draft,
    outcome: SummaryResult,
    *,
    source: str,
    today: date,
    language: Language,
    other_ids: Sequence[str] = (),
    beside: Mapping[str, str] = {},
    private: bool = False,
) -> str:
    """`beside` has the path of each file that goes with the note, by its label's wording key."""
    lead = []
    for remark in document.remarks:
        lead.append(f"> [!warning] {inert_line(remark.render(language))}")
    links = [markdown.wikilink(path, label=say(key, language)) for key, path in beside.items()]
    if links:
        lead.append(" · ".join(links))
    body = "".join(f"{line}\n\n" for line in lead)
    for name, text in drafted.sections.items():
        body += headings.section(name, text, language)
    body = _summarised(body, drafted, outcome, source, language).rstrip("\n") + "\n"
    stated = document.description.strip().partition("\n")[0]
    abstract = "" if document.clipped and stated else drafted.material.abstract
    description = abstract or stated or outcome.summary.text
    fields: properties.Changes = {
        "title": drafted.title,
        "source": source,
        "author": [inert_value(name[:200]) for name in document.authors[:20]] or None,
        "published": _day(document.published),
        "created": today.isoformat(),
        "description": inert_value(at_a_word(description, _DESCRIPTION_CHARACTERS)) or None,
        "tags": _tags(document.tags, outcome.summary),
        "agent_kind": document.kind,
        "agent_summarizer": outcome.summary.by,
        "agent_length": transcript.clock_time(document.seconds) if document.seconds else None,
        "agent_chapters": "source" if drafted.own_chapters else None,
        "agent_ids": list(other_ids) or None,
        "agent_upgrade": seal(body) if outcome.model_down else None,
        "agent_private": private or None,
        AWAITS_RELATED: "pending",
    }
    return properties.compose(fields, body)


def upgraded(note: Note, drafted: Draft, outcome: SummaryResult) -> str:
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
    held = note.problem or note.is_marked_private or not note.get("agent_upgrade")
    return not held and note.get("agent_upgrade") == seal(note.body)


def seal(body: str) -> str:
    """Tells whether the agent's own text has been edited. Two sections change without that."""
    body = footnote_labels.as_first_written(block_ids.without_given(body))
    body = headings.put(body, "related", "", "en")
    return digest(headings.put(body, "your_note", "", "en").strip())


def _summarised(
    body: str, drafted: Draft, outcome: SummaryResult, source: str, language: Language
) -> str:
    summary = outcome.summary
    body = _with_label(body, "")
    body = headings.put(body, "summary", inert_prose(summary.text), language)
    points = markdown.listing(list(filter(None, map(inert_prose, summary.points))))
    body = headings.put(body, "key_points", points, language)
    if len(drafted.chapters) > 1 or any(chapter.stills for chapter in drafted.chapters):
        described = chapters.described(drafted.chapters, summary.chapters, language)
        body = headings.put(body, "chapters", chapters.write(described, source), language)
    if summary.by != extractive.NAME or not summary.text:
        return body
    label = Message("note.offline_for_now" if outcome.model_down else "note.offline")
    if outcome.declined:
        label = Message("note.offline_because", reason=outcome.declined)
    return _with_label(body, f"*{inert_line(label.render(language))}*\n\n")


def labelled_like(body: str, fresh: Note, awaits_model: bool) -> str:
    """`body` with the line, if any, by which `fresh` says that its summary is an offline one."""
    if awaits_upgrade(fresh) and not awaits_model:
        language = headings.language_of(body, "en")
        return _with_label(body, f"*{say('note.offline', language)}*\n\n")
    return _with_label(body, _label_of(fresh.body))


def _with_label(body: str, label: str) -> str:
    body = body.replace(_label_of(body), "", 1)
    start = _first_section(body)
    return body[:start] + label + body[start:]


def _label_of(body: str) -> str:
    """The line above the first section that calls the summary an offline one."""
    keys = ("note.offline", "note.offline_for_now", "note.offline_because")
    labels = (say(key, language, reason="\0") for key in keys for language in LANGUAGES)
    pattern = "|".join(re.escape(label).replace("\0", ".*") for label in labels)
    found = re.search(rf"^\*(?:{pattern})\*\n\n?", body[: _first_section(body)], re.MULTILINE)
    return found[0] if found else ""


def _first_section(body: str) -> int:
    heading = re.search(r"^## ", body, re.MULTILINE)
    return heading.start() if heading else 0


def _tags(own: Sequence[str], summary: Summary) -> list[str] | None:
    tags = [inert_value(tag) for tag in own]
    for tag in map(inert_value, summary.tags):
        if tag.lower() not in map(str.lower, tags):
            tags.append(tag)
    return tags or None


def _day(text: str) -> str | None:
    with suppress(ValueError):
        return date.fromisoformat(text[:10]).isoformat()
    return None
