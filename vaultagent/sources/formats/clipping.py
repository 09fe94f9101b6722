"""Markdown: a Web Clipper note in the inbox, or a file from the web, which is a stranger's."""

import re
from pathlib import Path

from vaultagent.core.progress import Report
from vaultagent.sources.document import Document, Page
from vaultagent.sources.format import Format, Origin
from vaultagent.text.encoding import decode_source
from vaultagent.vault.markup.properties import texts_of
from vaultagent.vault.note import Note

_CLIPPER_PROPERTIES = ("title", "author", "published", "created", "clipped", "description")
_MARKED_WORDS = 3
_LIKELY_WORDS = 30
_UNMARKED_WORDS = 150


def word_count(text: str) -> int:
    """Words, not counting web addresses. Chinese and Japanese count by characters."""
    prose = re.sub(r"https?://[^\s)]+", "", text)
    return max(len(re.findall(r"\w+", prose)), len(re.findall(r"[\u3040-\u9fff]", prose)))


def is_clipping(note: Note) -> bool:
    """For a note that names its source: is its body the page's text, not the owner's comment?"""
    words = word_count(note.body[:20_000])
    named = {key.lower(): note.get(key) for key in note.properties}
    filled = sum(bool(named.get(key)) for key in _CLIPPER_PROPERTIES)
    filed_under = " ".join(named.get(key, "") for key in ("tags", "categories", "category"))
    if re.search(r"\bclippings\b", filed_under, re.IGNORECASE) or filled >= 4:
        return words >= _MARKED_WORDS
    if filled >= 3 or sum(key in named for key in _CLIPPER_PROPERTIES) >= 4:
        return words >= _LIKELY_WORDS
    describes_a_page = any(key in named for key in ("title", "author", "published", "clipped"))
    return describes_a_page and words >= _UNMARKED_WORDS


def read_clipping(note: Note) -> Document:
    authors = (name.strip("[]") for name in texts_of(note.properties.get("author")))
    title, content = _title_and_text(note) if not note.get("title") else ("", note.body)
    return Document(
        "article",
        title=title or note.get("title"),
        authors=tuple(name.rpartition("|")[2] for name in authors),
        published=note.get("published"),
        description=note.get("description"),
        tags=tuple(re.findall(r"[^\s,#]+", note.get("tags"))),
        content=content,
        clipped=True,
    )


def _read_markdown(report: Report, file: Path, origin: Origin) -> Document | Page:
    text = decode_source(file.read_bytes(), origin.content_type)
    if not text.strip():
        return Page()
    note = Note("", text.encode(errors="replace"))
    title, content = _title_and_text(note)
    return Document("article", title=note.get("title") or title, content=content)


def _title_and_text(note: Note) -> tuple[str, str]:
    heading = re.match(r"\s*# +(.+)", note.body)
    return (heading[1], note.body[heading.end() :]) if heading else ("", note.body)


# It has no suffixes: a dropped text file is a note, whose links and words are looked at first.
MARKDOWN = Format(
    _read_markdown,
    media_types="text/markdown",
    guess=lambda clues: clues.media_type == "text/plain" and clues.path.endswith(".md"),
    runs_in="resident",
)
