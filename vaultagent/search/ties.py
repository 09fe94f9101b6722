"""What ties a source's note to its original, so that the two are private together."""

import re
from collections.abc import Iterable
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
    addresses = _addresses_in(" ".join(properties.texts_of(stated)))
    sources = _ids_of(addresses)
    if note.get("agent_kind"):
        ids = properties.texts_of(note.properties.get("agent_ids"))
        keys = sources | {*ids, derived.note_name(note.original)} - {""}
        return Ties(keys | _any_route(sources), keys)
    # An older Library note has its source without the route, as in `#inbox/ID`.
    gives = sources | _ids_of(map(urls.without_route, addresses))
    if in_inbox:
        name = frozenset([derived.note_name(note.path)])
        named = addresses or _addresses_in(note.text)
        routed = _any_route(_ids_of(map(urls.without_route, named)))
        return Ties(gives | name, name | _ids_of(named) | routed)
    return Ties(gives, frozenset())


def _any_route(ids: frozenset[str]) -> frozenset[str]:
    """Keys that only a Library note gives, so that one private route does not hide the others."""
    return frozenset(f"{one}#" for one in ids)


def _addresses_in(text: str) -> set[str]:
    """A closing mark may belong to the address or to the sentence, so both readings count."""
    found = {one for url in _ADDRESS.findall(text) for one in (url, url.rstrip(".,;:!?)'*_"))}
    return set(filter(urls.is_web, found))


def _ids_of(addresses: Iterable[str]) -> frozenset[str]:
    return frozenset(map(urls.link_id, addresses))
