"""What ties a source's note to its original, so that the two are private together."""

import re
from typing import NamedTuple

from vaultagent.vault.markup import properties
from vaultagent.vault.note import Note
from vaultagent.vault.privacy import derived
from vaultagent.web import urls

_ADDRESS = re.compile(r"https?://[^\s<>\"\]]{1,2000}")


class Ties(NamedTuple):
    """A private note makes private each note that takes a key which it gives."""

    gives: frozenset[str] = frozenset()
    takes: frozenset[str] = frozenset()


def ties_of(note: Note, in_inbox: bool) -> Ties:
    """A source's note ties both ways. What was dropped in the inbox follows the note made of it.

    A note of the owner's that is a clipping of the source gives, and never takes.
    """
    stated = [value for key, value in note.properties.items() if key.lower() in ("source", "url")]
    sources = _ids_in(" ".join(properties.texts_of(stated)))
    if note.get("agent_kind"):
        ids = properties.texts_of(note.properties.get("agent_ids"))
        keys = sources | {*ids, derived.note_name(note.original)} - {""}
        return Ties(keys, keys)
    if in_inbox:
        name = frozenset([derived.note_name(note.path)])
        return Ties(sources | name, name | (sources or _ids_in(note.text)))
    return Ties(sources, frozenset())


def _ids_in(text: str) -> frozenset[str]:
    """A closing mark may belong to the address or to the sentence, so both readings count."""
    found = {one for url in _ADDRESS.findall(text) for one in (url, url.rstrip(".,;:!?)'*_"))}
    return frozenset(urls.link_id(url) for url in found if urls.is_web(url))
