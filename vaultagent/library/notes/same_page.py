"""Whether a text is the one in a note, where the address that they share may be untrue."""

from itertools import pairwise

from vaultagent.core.cache import digest
from vaultagent.library.notes import fuller_text, headings
from vaultagent.library.notes.as_written import words_of
from vaultagent.sources.document import Document
from vaultagent.sources.html.notices import names_page
from vaultagent.vault.note import Note
from vaultagent.web.urls import link_id

_NEARLY_ALL = 0.9


def is_same_page(document: Document, old: Note) -> bool:
    """Pages made from one template share much of their text, but not their title and date."""
    if not fuller_text.is_same_text(document.content, old):
        return False
    days = {document.published[:10], old.get("published")[:10]} - {""}
    if len(days) < 2 and _titles_agree(document, old):
        return True
    texts = (document.content, headings.text_of(old.body, "content"))
    one, other = (set(pairwise(words_of(text))) for text in texts)
    return len(one & other) >= _NEARLY_ALL * min(len(one), len(other))


def adds_nothing(document: Document, old: Note) -> bool:
    """Whether the note has every word of the text, perhaps between words of the owner's."""
    new, held = words_of(document.content), words_of(headings.text_of(old.body, "content"))
    rest = iter(held)
    is_within = len(new) * 2 > len(held) and all(word in rest for word in new)
    return new == held or (is_within and _titles_agree(document, old))


def is_only_claimed(note: Note, source_id: str) -> bool:
    """Whether the note is this source's only on the word of a saved page."""
    return bool(note.get("agent_file")) and link_id(note.get("source")) == source_id


def needs_checking(note: Note, source_id: str) -> bool:
    """Whether a saved page gave this address as its own, though it does not name that page."""
    return is_only_claimed(note, source_id) and not names_page(
        note.get("source"), note.get("title")
    )


def stand_in_id(document: Document) -> str:
    """The id by which a second link finds that another has been led to the same short page."""
    return digest("stand-in", link_id(document.stand_in)) if document.stand_in else ""


def _titles_agree(document: Document, old: Note) -> bool:
    """One of them may have the site's name as well."""
    one, other = set(words_of(document.title)), set(words_of(old.get("title")))
    return one <= other or other <= one
