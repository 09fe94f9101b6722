"""Vectors in Chroma, by key. For the one child process that owns them.

Chroma is given no text, no path and no metadata, and none of its own embedders runs.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from vaultagent.core.errors import TryLater
from vaultagent.core.wording import Message
from vaultagent.engines.encoders import Matrix
from vaultagent.engines.meaning import Home, VectorsDamaged

_INDEX: Any = {"hnsw": {"space": "cosine", "ef_search": 400}}


class Collection:
    def __init__(self, home: Home) -> None:
        self._home = home
        home.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        # An owner whose parent has just been killed may take a moment to follow it.
        self._owner = FileLock(home.folder / "owner.lock")
        self._owner.acquire(timeout=30)
        os.chdir(home.folder)  # Chroma reads settings from any .env in the current folder
        import chromadb

        settings = chromadb.config.Settings(anonymized_telemetry=False)
        with self._failures():
            if home.url:
                self._client = chromadb.HttpClient(home.url.rstrip("/"), settings=settings)
            else:
                self._client = chromadb.PersistentClient(Path("chroma").absolute(), settings)
            self._batch = self._client.get_max_batch_size()
            self._vectors: Any = self._client.get_or_create_collection(
                home.collection, configuration=_INDEX, embedding_function=None
            )

    def check(self, expected: int) -> None:
        """It holds as much as it should, and a vector finds its like."""
        with self._failures():
            count = self._vectors.count()
            sample = self._vectors.get(limit=1, include=["embeddings"])["embeddings"]
        found = self.nearest(sample[0], 1) if len(sample) else []
        if count < expected or (count and not found):
            raise VectorsDamaged(Message("search.damaged", reason=f"{count}/{expected}"))

    def drop_older(self) -> None:
        """A server is not cleared by deleting a folder."""
        family = self._home.collection.rpartition("-")[0] + "-"
        with suppress(TryLater), self._failures():
            for other in self._client.list_collections():
                if other.name.startswith(family) and other.name != self._home.collection:
                    self._client.delete_collection(other.name)

    def put(self, keys: Sequence[str], vectors: Matrix) -> None:
        with self._failures():
            for at in range(0, len(keys), self._batch):
                part = slice(at, at + self._batch)
                self._vectors.upsert(list(keys[part]), embeddings=vectors[part])

    def delete(self, keys: Sequence[str]) -> None:
        with self._failures():
            for at in range(0, len(keys), self._batch):
                self._vectors.delete(list(keys[at : at + self._batch]))

    def get(self, keys: Sequence[str]) -> dict[str, Matrix]:
        with self._failures():
            found = self._vectors.get(list(dict.fromkeys(keys)), include=["embeddings"])
        return dict(zip(found["ids"], np.asarray(found["embeddings"], np.float32), strict=True))

    def nearest(self, vector: Matrix, most: int) -> list[tuple[str, float]]:
        with self._failures():
            found = self._vectors.query([vector], n_results=most, include=["distances"])
        pairs = zip(found["ids"][0], found["distances"][0], strict=True)
        return [(key, 1 - float(distance)) for key, distance in pairs]

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Chroma's come from Rust, httpx and pydantic alike
            reason = " ".join(str(error).split())[:200] or type(error).__name__
            if self._home.url and type(error).__name__ != "NotFoundError":
                raise TryLater(Message("search.server", reason=reason)) from error
            raise VectorsDamaged(Message("search.damaged", reason=reason)) from error
