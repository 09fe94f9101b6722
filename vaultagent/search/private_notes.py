"""Which of the indexed notes are private, and which of their passages may leave the machine."""

import json
import threading
from collections.abc import Callable, Collection
from functools import cache

from vaultagent.core.errors import Failure
from vaultagent.search.filters import Condition, Filters, condition_of
from vaultagent.search.store import LISTED, Store
from vaultagent.vault import names
from vaultagent.vault.disk import cloud
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import AGENT, COMPOSED, RECORDS, TASKS

Screen = Callable[[str, int, int], bool]  # of a passage's path, and its first and last line

_TIED = f"""SELECT DISTINCT taking.note FROM ties giving JOIN ties taking USING (key)
    WHERE giving.note IN {LISTED} AND giving.gives AND taking.takes"""
_VIEWS = f"""SELECT view.id FROM notes n JOIN notes view USING (stem)
    WHERE n.id IN {LISTED} AND n.kind != 'canvas' AND view.kind = 'canvas'"""


class PrivateNotes:
    def __init__(self, vault: Vault, store: Store) -> None:
        self._vault = vault
        self._store = store
        self._lock = threading.Lock()
        self._folders: list[str] | None = None  # for which the notes were last worked out

    def update(self, notes_changed: bool = False) -> None:
        """Work out the private notes: marked, in a private folder, tied to one, or its view."""
        with self._lock:
            if (folders := self._vault.privacy.folders) == self._folders and not notes_changed:
                return
            placed = Condition().inside(*folders)
            new = self._ids(f"SELECT id FROM notes n WHERE marked OR {placed.sql}", *placed.values)
            private: set[int] = set()
            while new:
                private |= new
                new = self._ids(_TIED, json.dumps(list(new))) - private
            private |= self._ids(_VIEWS, json.dumps(list(private)))
            self._store.set_private(private)
            paths = self._store.rows("SELECT path FROM notes WHERE private")
            self._vault.privacy.found_private([path for (path,) in paths])
            self._folders = folders

    def screen(self) -> Screen:
        """A passage filter for one query. It reads each note, since the index may be behind."""

        stamps = cache(self._store.stamps)

        @cache
        def hidden_lines(path: str) -> set[int] | None:
            try:
                shared = self._vault.privacy.shared(note := self._vault.read(path))
            except cloud.InCloud:
                is_as_indexed = self._vault.stamp(path) == stamps().get(path)
                is_evicted = cloud.is_evicted(self._vault.root / path)
                is_owners = not names.within(path, AGENT)
                return set() if is_as_indexed and is_evicted and is_owners else None
            except (OSError, Failure):
                return None
            if note is None:  # as when iCloud has taken it away
                return None if names.within(path, AGENT) else set()
            if shared is None:
                return None
            if shared is note:
                return set()
            indexed = self._vault.privacy.without_forgotten(note)
            pairs = zip(indexed.text.split("\n"), shared.text.split("\n"), strict=True)
            return {number for number, (old, new) in enumerate(pairs, 1) if old != new}

        def allows(path: str, first: int, last: int) -> bool:
            hidden = hidden_lines(path)
            return hidden is not None and hidden.isdisjoint(range(first, last + 1))

        return allows

    def sendable(self, keys: Collection[str]) -> list[str]:
        """The keys whose vectors may go to a server."""
        kept = self._kept_here(f"p.key IN {LISTED}", json.dumps(list(keys)))
        return sorted(set(keys).difference(kept))

    def sent_by_now(self) -> list[str]:
        """The keys whose vectors went to a server, and whose notes have since turned private."""
        return self._kept_here("p.key IN (SELECT key FROM vectors WHERE sent)")

    def _kept_here(self, among: str, *values: object) -> list[str]:
        """The keys of private notes, and of the agent's records, which may quote one."""
        self.update()
        public = condition_of(Filters(without=(*RECORDS, *COMPOSED, TASKS)), self._vault)
        rows = self._store.rows(
            f"""SELECT DISTINCT p.key FROM passages p WHERE {among}
            AND p.note IN (SELECT id FROM notes n WHERE NOT ({public.sql}))""",
            *values,
            *public.values,
        )
        return [key for (key,) in rows]

    def _ids(self, sql: str, *values: object) -> set[int]:
        return {number for (number,) in self._store.rows(sql, *values)}
