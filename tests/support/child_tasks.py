"""Functions for a child process to import and run."""

import os
import time

from vaultagent.core.progress import Progress


def variable(report, name):
    print("noise", flush=True)
    report(Progress("reading", 0.5))
    return os.environ.get(name)


def crash(report):
    os._exit(7)


def hang(report):
    time.sleep(120)


def store_many(report, folder, count):
    import numpy as np

    from vaultagent.engines.embeddings.chroma import Collections
    from vaultagent.engines.embeddings.types import VectorStoreConfig

    collection = Collections(VectorStoreConfig(folder, "", "many", None))
    vectors = np.random.default_rng(0).random((count, 4))
    collection.put({str(n): vector for n, vector in enumerate(vectors)}, to_send=())
    collection.check(count)
    collection.delete([str(n) for n in range(1, count)])
    return [key for key, _ in collection.nearest(np.ones(4), 5)]


def store_synthetic(report, folder, keys):
    """Blends of the real vectors that are there, with noise, so that they cluster as real ones."""
    import chromadb
    import numpy as np

    client = chromadb.PersistentClient(
        folder / "chroma", chromadb.Settings(anonymized_telemetry=False)
    )
    collection = client.get_collection(client.list_collections()[0].name, embedding_function=None)
    real = collection.get(include=["embeddings"])["embeddings"]
    chance = np.random.default_rng(0)
    for at in range(0, len(keys), 5000):
        part = keys[at : at + 5000]
        blends = real[chance.integers(len(real), size=(len(part), 3))].mean(axis=1)
        collection.upsert(part, embeddings=blends + chance.normal(0, 0.01, blends.shape))
