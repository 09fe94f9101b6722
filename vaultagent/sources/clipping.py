"""Text that is here already: a Web Clipper note, or a plain text file from the web."""

import re

from vaultagent.sources.document import Document
from vaultagent.vault import markdown
from vaultagent.vault.files import Note
from vaultagent.vault.properties import texts_of

_CLIPPER_PROPERTIES = ("title", "author", "published", "created", "description")
_MARKED_WORDS = 3
_LIKELY_WORDS = 30
_UNMARKED_WORDS = 150


def is_clipping(note: Note) -> bool:
    """For a note with a `source`: is its body the page's text, rather than the owner's comment?"""
    prose = re.sub(r"https?://\S+", "", note.body[:20_000])
    words = max(len(re.findall(r"\w+", prose)), len(re.findall(r"[\u3040-\u9fff]", prose)))
    filled = sum(bool(note.get(key)) for key in _CLIPPER_PROPERTIES)
    if "clippings" in _tags(note) or filled >= 4:
        return words >= _MARKED_WORDS
    if filled >= 3 or sum(key in note.properties for key in _CLIPPER_PROPERTIES) >= 4:
        return words >= _LIKELY_WORDS
    return "title" in note.properties and words >= _UNMARKED_WORDS


def read_clipping(note: Note) -> Document:
    authors = (name.strip("[]") for name in texts_of(note.properties.get("author")))
    return Document(
        "article",
        title=note.get("title"),
        authors=tuple(name.rpartition("|")[2] for name in authors),
        published=note.get("published"),
        description=note.get("description"),
        tags=tuple(_tags(note)),
        content=note.body,
    )


def read_plain(text: str, is_markdown: bool) -> Document:
    if not is_markdown:
        paragraphs = re.split(r"\n\s*\n", text)
        return Document("article", content="\n\n".join(map(markdown.literal, paragraphs)))
    note = Note("", text.encode(errors="replace"))
    heading = re.match(r"\s*# +(.+)", note.body)
    title = note.get("title") or (heading[1] if heading else "")
    return Document("article", title=title, content=note.body[heading.end() if heading else 0 :])


def _tags(note: Note) -> list[str]:
    return re.findall(r"[^\s,#]+", note.get("tags"))
