"""The topics of the latest sources."""

import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date

from vaultagent.core.errors import Failure
from vaultagent.core.wording import LANGUAGES
from vaultagent.library.notes.catalog import Catalog
from vaultagent.mind.beat.actions.study import gist_of
from vaultagent.mind.shared_notes import SharedNotes
from vaultagent.text.words import spelled_words, stopwords
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.markup import properties
from vaultagent.vault.note import Note
from vaultagent.vault.places import Places

_LATEST = 200
_TOPICS = 12


class Diet:
    """Counts the library's topics. Only a note that has changed is read again."""

    def __init__(self, vault: Places, notes: SharedNotes, catalog: Catalog) -> None:
        self._vault = vault
        self._notes = notes
        self._catalog = catalog
        self._lock = threading.Lock()
        self._read: dict[tuple[str, Stamp | None], list[str]] = {}

    def sources(self) -> list[str]:
        """The paths of all sources, the newest first."""
        return self._catalog.created_since(date.min)

    def counts(self) -> dict[str, int]:
        """Each source counts for one topic. The commonest comes first."""
        paths = [path for path in self.sources()[:_LATEST] if not self._notes.is_private(path)]
        with self._lock:
            keys, known = [(path, self._vault.stamp(path)) for path in sorted(paths)], self._read
            self._read = {key: known[key] if key in known else self._of(key[0]) for key in keys}
            found = themes({path: topics for (path, _), topics in self._read.items()}, _TOPICS)
        return {topic: len(about) for topic, about in found.items()}

    def _of(self, path: str) -> list[str]:
        with suppress(OSError, Failure):
            if note := self._notes.peek(path):
                return topics_of(note)
        return []


def topics_of(note: Note) -> list[str]:
    """A note's tags, and then the words that its title and summary use most."""
    tags = [tag.lower() for tag in properties.texts_of(note.properties.get("tags"))]
    common = {word for language in LANGUAGES for word in stopwords(language)}
    words = Counter(one for one in spelled_words(gist_of(note)) if one not in common and one[3:])
    found = [*tags, *(word for word, count in words.most_common(4) if count > 1)]
    return [topic for topic in dict.fromkeys(found) if topic != "clippings"]


def themes(topics: Mapping[str, Sequence[str]], most: int) -> dict[str, list[str]]:
    """The topic that most notes share, then the one that most of the others share, and so on."""
    found: dict[str, list[str]] = {}
    while len(found) < most and (counts := Counter(t for some in topics.values() for t in some)):
        ((topic, _),) = counts.most_common(1)
        found[topic] = [path for path, some in topics.items() if topic in some]
        topics = {path: some for path, some in topics.items() if topic not in some}
    return found
