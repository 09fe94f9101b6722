"""What is passed to and from the child process that holds the vectors."""

from dataclasses import dataclass
from pathlib import Path

from vaultagent.core.errors import NeedsOwner, TryLater
from vaultagent.engines.embeddings.encoder_model import EncoderModel

Near = list[tuple[str, float]]  # keys and cosines, the nearest first


class VectorsDamaged(TryLater):
    """The stored vectors are damaged. Making them again in a new place will put that right."""


class ModelUnusable(NeedsOwner):
    """A model was converted, but does not load."""


@dataclass(frozen=True)
class VectorStoreConfig:
    """Where one generation of vectors lives, and the model that made them."""

    folder: Path
    url: str
    collection: str
    model: EncoderModel
