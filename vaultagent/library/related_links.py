"""Link a new note to the notes that it is related to, once the index has taken it in."""

from vaultagent.library.notes import headings
from vaultagent.library.notes.catalog import Catalog, first_id
from vaultagent.library.notes.compose import AWAITS_RELATED
from vaultagent.library.views.view_files import ViewFiles
from vaultagent.search.index import Index
from vaultagent.search.related import Related, Relative
from vaultagent.vault import names
from vaultagent.vault.files import Vault
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.note import Note
from vaultagent.vault.writer import Writer


class RelatedLinks:
    def __init__(self, vault: Vault, writer: Writer, catalog: Catalog, index: Index) -> None:
        self._vault = vault
        self._catalog = catalog
        self._index = index
        self._view_files = ViewFiles(vault, writer)

    def pending(self) -> list[str]:
        paths = self._catalog.awaiting_related()
        return [path for path in paths if names.within(path, self._vault.library)]

    def link(self, path: str) -> None:
        related = self._index.related_to(path)
        if note := self._vault.read(path):
            self._view_files.revise(path, lambda now: self._linked(now, related), first_id(note))
        self._catalog.reload(path)

    def _linked(self, note: Note, related: Related) -> str:
        if note.problem or not note.get(AWAITS_RELATED):
            return note.text
        body = note.body
        links = [_link(one) for one in related.notes if markdown.can_link(one.path)]
        if links and not headings.text_of(body, "related"):  # or the owner has written their own
            language = self._vault.settings.language
            body = headings.put(body, "related", markdown.listing(links), language)
        changes: dict[str, properties.Value | None] = {AWAITS_RELATED: None}
        tags = properties.texts_of(note.properties.get("tags"))
        if new := [tag for tag in related.tags if tag.casefold() not in map(str.casefold, tags)]:
            changes["tags"] = [*tags, *new]
        return properties.splice(properties.with_body(note.text, body), changes)


def _link(relative: Relative) -> str:
    name = relative.path.rpartition("/")[2].removesuffix(".md")
    return markdown.wikilink(relative.path, label=name if "/" in relative.path else "")
