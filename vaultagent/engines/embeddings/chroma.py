"""Vectors in Chroma, by key. For the one child process that owns them.

Chroma is given no text, no path and no metadata, and none of its own embedders runs.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from vaultagent.core.errors import TryLater
from vaultagent.core.wording import Message
from vaultagent.engines.embeddings.encoders import Matrix
from vaultagent.engines.embeddings.types import Near, VectorsDamaged, VectorStoreConfig

_INDEX: Any = {"hnsw": {"space": "cosine", "ef_search": 400}}


class Collections:
    """A collection on this machine, and with `chroma_url` one there for what is not private."""

    def __init__(self, config: VectorStoreConfig) -> None:
        config.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        # An owner whose parent has just been killed may take a moment to follow it.
        self._owner = FileLock(config.folder / "owner.lock")
        self._owner.acquire(timeout=30)
        os.chdir(config.folder)  # Chroma reads settings from any .env in the current folder
        self._server = _Collection(config.collection, config.url) if config.url else None
        self._local = _Collection(config.collection)
        self._both = list(filter(None, [self._local, self._server]))

    def check(self, expected: int) -> None:
        if (count := sum(one.checked_count() for one in self._both)) < expected:
            raise VectorsDamaged(Message("search.damaged", reason=f"{count}/{expected}"))

    def drop_older(self) -> None:
        if self._server:
            self._server.drop_older()

    def put(self, vectors: Mapping[str, Matrix], to_send: Sequence[str]) -> None:
        sent = {key: vectors[key] for key in to_send}
        self._local.put({key: one for key, one in vectors.items() if key not in sent})
        if self._server:
            self._server.put(sent)

    def take_back(self, keys: Sequence[str]) -> None:
        if self._server:
            self._local.put(self._server.get(keys))
            self._server.delete(keys)

    def delete(self, keys: Sequence[str]) -> None:
        if self._server:
            here = self._local.get(keys)
            self._server.delete([key for key in keys if key not in here])
        self._local.delete(keys)

    def get(self, keys: Sequence[str]) -> dict[str, Matrix]:
        found: dict[str, Matrix] = {}
        for one in self._both:
            found |= one.get([key for key in keys if key not in found])
        return found

    def nearest(self, vector: Matrix, most: int) -> Near:
        found = dict(pair for one in self._both for pair in one.nearest(vector, most))
        return sorted(found.items(), key=lambda pair: -pair[1])[:most]

    def around(self, keys: Sequence[str], most: int) -> Near:
        """A server is not asked with a vector that is made from any that it may not hold."""
        if not (found := list(self.get(keys).values())):
            return []
        asked = self._local if self._server and self._local.get(keys) else self
        return asked.nearest(sum(found[1:], found[0]), most)


class _Collection:
    def __init__(self, name: str, url: str = "") -> None:
        self._name = name
        self._url = url
        import chromadb

        settings = chromadb.config.Settings(anonymized_telemetry=False)
        with self._failures():
            if url:
                self._client = chromadb.HttpClient(url.rstrip("/"), settings=settings)
            else:
                self._client = chromadb.PersistentClient(Path("chroma").absolute(), settings)
            self._batch = self._client.get_max_batch_size()
            self._vectors: Any = self._client.get_or_create_collection(
                name, configuration=_INDEX, embedding_function=None
            )

    def checked_count(self) -> int:
        """The number of vectors, once one has been seen to find its like."""
        with self._failures():
            count = self._vectors.count()
            sample = self._vectors.get(limit=1, include=["embeddings"])["embeddings"]
        found = self.nearest(sample[0], 1) if len(sample) else []
        if count and not found:
            raise VectorsDamaged(Message("search.damaged", reason=f"0/{count}"))
        return int(count)

    def drop_older(self) -> None:
        """Delete earlier generations from a server, which deleting a folder does not clear."""
        family = self._name.rpartition("-")[0] + "-"
        with suppress(TryLater), self._failures():
            for other in self._client.list_collections():
                if other.name.startswith(family) and other.name != self._name:
                    self._client.delete_collection(other.name)

    def put(self, vectors: Mapping[str, Matrix]) -> None:
        with self._failures():
            for keys in self._batches(list(vectors)):
                self._vectors.upsert(keys, embeddings=np.stack([vectors[key] for key in keys]))

    def delete(self, keys: Sequence[str]) -> None:
        with self._failures():
            for some in self._batches(keys):
                self._vectors.delete(some)

    def get(self, keys: Sequence[str]) -> dict[str, Matrix]:
        vectors: dict[str, Matrix] = {}
        with self._failures():
            for some in self._batches(list(dict.fromkeys(keys))):
                found = self._vectors.get(some, include=["embeddings"])
                rows = np.asarray(found["embeddings"], np.float32)
                vectors |= zip(found["ids"], rows, strict=True)
        return vectors

    def _batches(self, keys: Sequence[str]) -> Iterator[list[str]]:
        return (list(keys[at : at + self._batch]) for at in range(0, len(keys), self._batch))

    def nearest(self, vector: Matrix, most: int) -> Near:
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
            if self._url and type(error).__name__ != "NotFoundError":
                raise TryLater(Message("search.server", reason=reason)) from error
            raise VectorsDamaged(Message("search.damaged", reason=reason)) from error
