"""Keep the vectors in step with the passages, and ask them questions."""

import json
import secrets
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure
from vaultagent.core.progress import Progress, Report, ignore_progress
from vaultagent.engines.child import Child, Died, yield_to_others
from vaultagent.engines.embeddings import vector_tasks
from vaultagent.engines.embeddings.encoder_model import EncoderModel
from vaultagent.engines.embeddings.types import Near, VectorsDamaged, VectorStoreConfig
from vaultagent.search.child import SearchChild
from vaultagent.search.private_notes import PrivateNotes
from vaultagent.search.store import Store

Result = TypeVar("Result")

_BATCH = 128  # a second or two of work, which is how long a question may have to wait
_TRIES = 3


@dataclass
class Vectors:
    """The passages' vectors. A failed call gives None, and `SearchChild.troubles` says why."""

    _store: Store
    _search_child: SearchChild
    model: EncoderModel
    _folder: Path
    _url: str
    _private: PrivateNotes
    _opened: tuple[Child, VectorStoreConfig] | None = None

    def settle(self) -> None:
        """Start afresh if the vectors were made by another model, or their files have shrunk."""
        if self._search_child.can_use(self.model) and not self._are_sound():
            with self._search_child.borrow(question=False) as child:
                if not self._are_sound():
                    self._renew(child)

    def fill(self, report: Report) -> None:
        if not self._search_child.can_use(self.model):
            return
        self.settle()
        if self._url and (sent := self._private.sent_by_now()):
            self._call(lambda child, config: self._take_back(child, config, sent))
        while (counts := self._store.counts()).awaited:
            report(Progress("embedding", counts.embedded / (counts.embedded + counts.awaited)))
            if not self._call(self._embed_some):
                return
        self.drop_unused()

    def drop_unused(self) -> None:
        if self._store.has_unused():
            self._call(self._forget_unused)

    def nearest(self, query: str, most: int, among: Sequence[str] = ()) -> Near | None:
        return self._ask(vector_tasks.nearest, query, most, among, question=True)

    def around(self, keys: Sequence[str], most: int) -> Near | None:
        return self._ask(vector_tasks.around, keys, most)

    def similarity(self, notes: Sequence[Sequence[str]]) -> list[float] | None:
        return self._ask(vector_tasks.similarity, notes)

    def similarities(self, texts: Sequence[str]) -> list[list[float]] | None:
        return self._ask(vector_tasks.similarities, texts)

    def _ask(
        self, task: Callable[..., Result], *values: object, question: bool = False
    ) -> Result | None:
        return self._call(
            lambda child, config: child.call(task, ignore_progress, config, *values), question
        )

    def _embed_some(self, child: Child, config: VectorStoreConfig) -> bool:
        if texts := self._store.awaited(_BATCH):
            to_send = self._private.sendable(texts) if self._url else []
            self._store.mark_sent(to_send, True)
            child.call(vector_tasks.store, ignore_progress, config, texts, to_send)
            if self._store.vectors_place() == config.folder.name:
                self._store.mark_stored(texts)
                self._store.set_fact("sizes", json.dumps(_sizes(config.folder)))
        return True

    def _take_back(self, child: Child, config: VectorStoreConfig, keys: Sequence[str]) -> None:
        child.call(vector_tasks.take_back, ignore_progress, config, keys)
        self._store.mark_sent(keys, False)

    def _forget_unused(self, child: Child, config: VectorStoreConfig) -> None:
        child.call(vector_tasks.forget, ignore_progress, config, self._store.take_unused())
        self._store.set_fact("sizes", json.dumps(_sizes(config.folder)))

    def _call(
        self, work: Callable[[Child, VectorStoreConfig], Result], question: bool = False
    ) -> Result | None:
        for tries_left in reversed(range(_TRIES if self._search_child.can_use(self.model) else 0)):
            with self._search_child.borrow(question) as child:
                try:
                    result = work(child, self._open(child))
                except (VectorsDamaged, Died) as failure:
                    if isinstance(failure, VectorsDamaged) or failure.crashed:
                        self._renew(child)
                    if not tries_left:
                        self._search_child.failed(self.model, failure)
                except _Stale:
                    child.close()
                except Failure as failure:
                    self._search_child.failed(self.model, failure)
                    return None
                else:
                    self._search_child.worked(self.model)
                    return result
        return None

    def _open(self, child: Child) -> VectorStoreConfig:
        if self._opened and self._opened[0] is child:
            if self._opened[1].folder.name != self._store.vectors_place():
                raise _Stale
            return self._opened[1]
        if not self._are_sound():
            self._renew(None)
        name = self._store.vectors_place()
        collection = f"vaultagent-{digest(str(self._folder))}-{digest(name)}"
        config = VectorStoreConfig(self._folder / name, self._url, collection, self.model)
        child.call(yield_to_others, ignore_progress)
        try:
            child.call(vector_tasks.load, ignore_progress, config)
        except Died as death:  # no fault of the vectors
            raise Failure(death.message) from death
        expected = self._store.counts().embedded
        child.call(vector_tasks.open_vectors, ignore_progress, config, expected)
        self._opened = (child, config)
        return config

    def _family(self) -> str:
        fingerprint = str((self.model.about() or {}).get("fingerprint"))
        return f"vectors-{digest(fingerprint, self._url)[:8]}"

    def _are_sound(self) -> bool:
        """Chroma crashes on a file that was cut short, so such a folder is never opened."""
        name = self._store.vectors_place()
        if not name.startswith(self._family()):
            return False
        expected = json.loads(self._store.fact("sizes") or "{}")
        found = _sizes(self._folder / name)
        return all(found.get(file, -1) >= size for file, size in expected.items())

    def _renew(self, child: Child | None) -> None:
        if child:
            child.close()
        self._store.restart_vectors(f"{self._family()}-{secrets.token_hex(4)}")
        self.discard()

    def discard(self) -> None:
        for old in self._folder.glob("vectors-*"):
            shutil.rmtree(old, ignore_errors=True)


class _Stale(Exception):
    """The child has other vectors open than those that are now in use."""


def _sizes(folder: Path) -> dict[str, int]:
    """The sizes of those of Chroma's files that only ever grow."""
    sizes = {}
    for file in [*folder.glob("chroma/*/*.bin"), *folder.glob("chroma/*.sqlite3")]:
        with suppress(OSError):
            sizes[file.name] = file.stat().st_size
    return sizes
