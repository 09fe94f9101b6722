"""The "Your note" section, which follows the inbox note while the owner is still typing."""

from vaultagent.core.cache import digest
from vaultagent.core.wording import Language
from vaultagent.library.notes import footnote_labels, headings
from vaultagent.vault.markup import properties
from vaultagent.vault.note import Note


def mark_of(words: str) -> str:
    """Enough to find these words again without keeping a copy of them."""
    return f"{len(words.splitlines())}:{digest(*words.splitlines())}"


def words_in(note: Note) -> str:
    return headings.text_of(note.body, "your_note")


def with_words(note: Note, words: str, language: Language, replacing: str = "") -> str:
    """The note's text with `words` in place of those marked `replacing`.

    If the owner has edited those here, they stay, and the new words go after them.
    """
    old = words_in(note)
    new = _merged(old, words, replacing)
    if new == old:
        return note.text
    body = headings.put(note.body, "your_note", new, language)
    return properties.with_body(note.text, footnote_labels.kept_apart(body))


def _merged(section: str, words: str, replacing: str) -> str:
    lines = section.splitlines()
    count = int(replacing.partition(":")[0] or 0)
    present = f"\n{words}\n" in f"\n{section}\n"
    for at in range(len(lines) - count + 1 if count else 0):
        earlier = "\n".join(lines[at : at + count])
        if mark_of(earlier) == replacing and not (present and earlier in words):
            return "\n".join([*lines[:at], *words.splitlines(), *lines[at + count :]]).strip()
    return section if present else f"{section}\n\n{words}".strip()
