"""The owner's properties on a dropped note, on their way to the Library notes made from it.

They travel as YAML, each entry as it was typed.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from vaultagent.core.cache import digest
from vaultagent.core.errors import NeedsOwner
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import inert_value, own_value
from vaultagent.vault.note import Note

MOST_CHARACTERS = 100_000  # each link of the note gets a copy
ABOUT_THE_SOURCE = ("author", "published", "description")
# The agent's own, its requests, and those by which a plugin publishes a note or takes it over.
# To some readers of YAML, "<<" makes properties of whatever is nested under it.
_NEVER = re.compile(
    r"agente?[ _.-].*|title|source|created|canvas|story|<<"
    r"|(?:dg-)?(?:publish|permalink)|excalidraw-.*|.*-plugin",
    re.IGNORECASE | re.DOTALL,
)


def of_dropped(note: Note, without: Collection[str] = ()) -> str:
    """The properties that may go to a Library note, but for those in `without` in any case."""
    entries = {}
    typed = properties.typed_entries(note.text)
    for key, value in note.properties.items():
        name = key.strip().lower()
        loads = name.startswith("banner") and "//" in str(value)  # a plugin shows it on opening
        if name in without or _NEVER.fullmatch(name) or loads or own_value(key) != key:
            continue
        safe = _tags_in(value) if name == "tags" else _harmless(value)
        new_key = name if name in ("tags", *ABOUT_THE_SOURCE) else key
        as_typed = typed.get(key, "")
        is_fit = as_typed and (new_key, safe, own_value(as_typed)) == (key, value, as_typed)
        if safe or new_key not in ("tags", *ABOUT_THE_SOURCE):
            entries[new_key] = as_typed if is_fit else properties.entry(new_key, safe)
    return "".join(entries.values())


@lru_cache(maxsize=32)  # each link of a note has the same properties
def marks_of(own: str) -> tuple[str, ...]:
    """Enough to find each value again without keeping a copy of it."""
    return tuple(_mark(key, item) for key, value, _ in _entries(own) for item in _items(value))


def added(text: str, own: str, replacing: Collection[str] = (), first: bool = False) -> str:
    """A note's text with the properties `own`, in place of those marked `replacing`.

    Lists are joined. Any other value that the note has stays, unless the owner's come `first`.
    """
    if not own and not replacing:
        return text
    present = properties.parse(text).properties
    spellings = {key.lower(): key for key in present}
    known = set(replacing)
    withdrawn = known - set(marks_of(own))
    changes: dict[str, str | None] = {}
    left = {}
    for key, value in present.items():
        left[key] = [item for item in _items(value) if _mark(key, item) not in withdrawn]
        if len(left[key]) < len(_items(value)):
            changes[key] = properties.entry(key, left[key]) if left[key] else None
    for typed_key, value, typed in _entries(own):
        key = spellings.get(typed_key.lower(), typed_key)
        kept = [item for item in left.get(key, ()) if item not in (None, "")]
        had = {_mark(key, item) for item in kept} | known
        new = [item for item in _items(value) if _mark(key, item) not in had]
        if not new and (kept or key not in changes) and _items(value):
            continue
        if not kept or (first and key != "tags"):
            changes[key] = typed
        elif isinstance(value, list) or isinstance(present[key], list):
            changes[key] = properties.entry(key, [*new, *kept] if first else [*kept, *new])
    with suppress(NeedsOwner):  # the note's properties no longer parse, so they stay as they are
        return properties.with_entries(text, changes)
    return text


def joined(own: str, more: str, replacing: Collection[str] = ()) -> str:
    """The properties of two dropped notes, or of two versions of one, for one source."""
    return properties.parse(added(f"---\n{own}---\n", more, replacing)).block or ""


def _entries(own: str) -> Iterator[tuple[str, Any, str]]:
    text = f"---\n{own}---\n"
    values = properties.parse(text).properties
    for key, typed in properties.typed_entries(text).items():
        if not _NEVER.fullmatch(key):
            yield key, values[key], typed


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _mark(key: str, item: object) -> str:
    name = key.lower()
    return digest(name, repr(item).casefold() if name == "tags" else repr(item))[:10]


def _tags_in(value: object) -> list[str]:
    return [inert_value(tag) for tag in re.findall(r"[^\s,#]+", properties.text_of(value))]


def _harmless(value: object) -> object:
    if isinstance(value, list):
        return list(map(_harmless, value))
    if isinstance(value, dict):
        return {own_value(key): _harmless(item) for key, item in value.items()}
    return own_value(value) if isinstance(value, str) else value
