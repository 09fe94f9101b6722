"""A Library note for what was sent and is not summarised: photos, other files, a forward."""

import re
from dataclasses import dataclass
from datetime import date

from vaultagent.library.notes import headings, your_note
from vaultagent.library.notes.catalog import Catalog
from vaultagent.library.notes.compose import AWAITS_RELATED
from vaultagent.vault import names
from vaultagent.vault.files import Vault
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.inert import inert_value
from vaultagent.vault.note import Note
from vaultagent.vault.writer import Writer

PICTURE_SUFFIXES = (".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".webp")


@dataclass(frozen=True)
class PlainNote:
    id: str  # the items of an album share it, and so share a note
    kind: str
    title: str
    day: date
    file: str = ""
    author: str = ""
    content: str = ""  # inert Markdown
    words: str = ""  # the owner's
    replacing: str = ""  # the mark of the words that these correct


class PlainNotes:
    def __init__(self, vault: Vault, writer: Writer, catalog: Catalog) -> None:
        self._vault = vault
        self._writer = writer
        self._catalog = catalog

    def keep(self, one: PlainNote) -> str:
        """Create or extend the note, and return its path. Nothing is added twice."""
        with self._writer.turn():
            self._catalog.refresh()
            path = self._catalog.find(one.id)
            if path and names.within(path, self._vault.library):
                self._writer.edit(path, lambda note: self._extended(note, one), one.id)
            else:
                path = self._create(one)
            self._catalog.reload(path)
            return path

    def _create(self, one: PlainNote) -> str:
        fields: properties.Changes = {
            "title": inert_value(one.title),
            "author": [inert_value(one.author)] if one.author else None,
            "created": one.day.isoformat(),
            "agent_kind": one.kind,
            "agent_ids": [one.id],
            AWAITS_RELATED: "pending" if one.content else None,
        }
        text = self._extended(Note("", properties.compose(fields, "").encode()), one)
        wanted = f"{self._vault.library}/{names.safe_name(one.title)}.md"
        return self._writer.create_numbered(wanted, text, one.id, self._catalog.has_name)

    def _extended(self, note: Note, one: PlainNote) -> str:
        body, language = note.body, self._vault.settings.language
        if one.file and one.file.rpartition("/")[2] not in body:
            embed = "!" if one.file.endswith(PICTURE_SUFFIXES) else ""
            link = embed + markdown.wikilink(one.file)
            at = first.start() if (first := re.search(r"^## ", body, re.M)) else len(body)
            body = "\n\n".join([body[:at].strip(), link, body[at:]]).lstrip()
        if one.content not in (content := headings.text_of(body, "content")):
            body = headings.put(body, "content", f"{content}\n\n{one.content}", language)
        extended = Note.of(note.path, properties.with_body(note.text, body))
        return your_note.with_words(extended, one.words, language, one.replacing)
