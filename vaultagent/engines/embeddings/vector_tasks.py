"""What the search child does. It keeps its models and its collection open between calls."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Report
from vaultagent.core.wording import Message
from vaultagent.engines.embeddings.encoder_model import EncoderModel
from vaultagent.engines.embeddings.types import ModelUnusable, Near, VectorStoreConfig
from vaultagent.engines.models.model_store import unusable

if TYPE_CHECKING:
    from vaultagent.engines.embeddings.chroma import Collections
    from vaultagent.engines.embeddings.encoders import Embedder, Matrix, Reranker


def load(report: Report, config: VectorStoreConfig) -> None:
    _embedder(config.model)


def open_vectors(report: Report, config: VectorStoreConfig, expected: int) -> None:
    _collection(config).check(expected)
    _collection(config).drop_older()


def store(
    report: Report, config: VectorStoreConfig, texts: Mapping[str, str], to_send: Sequence[str]
) -> None:
    """Embed and store the texts. Only the keys `to_send` go to a server."""
    vectors = _embedder(config.model).passages(list(texts.values()))
    _collection(config).put(dict(zip(texts, vectors, strict=True)), to_send)


def take_back(report: Report, config: VectorStoreConfig, keys: Sequence[str]) -> None:
    _collection(config).take_back(keys)


def forget(report: Report, config: VectorStoreConfig, keys: Sequence[str]) -> None:
    _collection(config).delete(keys)


def nearest(
    report: Report, config: VectorStoreConfig, query: str, most: int, among: Sequence[str]
) -> Near:
    """The nearest keys, each with its likeness: 0 for an unrelated text, and 1 for the same.

    Chroma's own filters are slow, so a few keys that are given are compared one by one.
    """
    vector = _embedder(config.model).query(query)
    if among:
        cosines = [(key, float(v @ vector)) for key, v in _collection(config).get(among).items()]
        near = sorted(cosines, key=lambda pair: -pair[1])[:most]
    else:
        near = _collection(config).nearest(vector, most)
    usual = _usual_cosine(config.model)
    return [(key, (cosine - usual) / (1 - usual)) for key, cosine in near]


def around(report: Report, config: VectorStoreConfig, keys: Sequence[str], most: int) -> Near:
    """What lies near the middle of some passages."""
    return _collection(config).around(keys, most)


def similarity(
    report: Report, config: VectorStoreConfig, notes: Sequence[Sequence[str]]
) -> list[float]:
    """How like the first note each of the others is, from 0 for unrelated to 1.

    Any two texts have much in common to an embedder, and how much depends on the model. That part
    is measured on a few unrelated sentences, and taken out.
    """
    import numpy as np

    found = _collection(config).get([key for keys in notes for key in keys])
    common = _common(config.model)
    subjects = []
    for keys in notes:
        mean = np.mean([found[key] for key in keys if key in found] or [common], axis=0)
        subject = mean - (mean @ common) * common
        subjects.append(subject / (np.linalg.norm(subject) + 1e-4))
    return [float(subjects[0] @ other) for other in subjects[1:]]


def similarities(
    report: Report, config: VectorStoreConfig, texts: Sequence[str]
) -> list[list[float]]:
    """How like each text is to each, on the scale of `similarity`."""
    import numpy as np

    vectors, common = _embedder(config.model).passages(list(texts)), _common(config.model)
    subjects = vectors - np.outer(vectors @ common, common)
    subjects /= np.linalg.norm(subjects, axis=1, keepdims=True) + 1e-4
    return [[float(value) for value in row] for row in subjects @ subjects.T]


def rerank(report: Report, model: EncoderModel, query: str, texts: Sequence[str]) -> list[float]:
    return _reranker(model).scores(query, texts)


@cache
def _collection(config: VectorStoreConfig) -> "Collections":
    from vaultagent.engines.embeddings.chroma import Collections

    return Collections(config)


@cache
def _embedder(model: EncoderModel) -> "Embedder":
    from vaultagent.engines.embeddings.encoders import Embedder

    try:
        return Embedder(model.folder)
    except Exception as error:  # CTranslate2 and tokenizers raise no common type
        raise ModelUnusable(unusable(model.name, model.setting, str(error)[:200])) from error


@cache
def _reranker(model: EncoderModel) -> "Reranker":
    from vaultagent.engines.embeddings.encoders import Reranker

    if not (model.folder / "head.npz").exists():
        raise NeedsOwner(unusable(model.name, model.setting, Message("search.no_cross_encoder")))
    try:
        return Reranker(model.folder)
    except Exception as error:
        raise ModelUnusable(unusable(model.name, model.setting, str(error)[:200])) from error


@cache
def _unrelated(model: EncoderModel) -> "Matrix":
    file = resources.files("vaultagent.engines.embeddings") / "unrelated.txt"
    return _embedder(model).passages(file.read_text(encoding="utf-8").splitlines())


def _common(model: EncoderModel) -> "Matrix":
    total = _unrelated(model).sum(axis=0)
    direction: Matrix = total / (total @ total) ** 0.5
    return direction


def _usual_cosine(model: EncoderModel) -> float:
    """Between unrelated texts. It is near 0 for some models, and over 0.7 for others."""
    total, count = _unrelated(model).sum(axis=0), len(_unrelated(model))
    return float(total @ total - count) / (count * (count - 1))
