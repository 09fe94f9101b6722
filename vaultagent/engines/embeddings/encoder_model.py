"""From `embedding_model` or `reranker_model` to a folder that the encoders can load."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vaultagent.core.cache import load_json
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Report
from vaultagent.core.wording import Message
from vaultagent.engines.models import model_store

_BESIDE_WEIGHTS = ("*config*.json", "tokenizer.json", "1_Pooling/config.json")


@dataclass(frozen=True)
class EncoderModel:
    setting: Literal["embedding_model", "reranker_model"]
    name: str
    models: Path

    @property
    def wanted(self) -> bool:
        return self.name.lower() not in ("none", "")

    @property
    def local(self) -> bool:
        return Path(self.name).expanduser().is_dir()

    @property
    def folder(self) -> Path:
        return model_store.place("encoder", self.name, self.local, self.models)

    def about(self) -> dict[str, object] | None:
        """What the conversion recorded about the model. None until it is on this machine."""
        return load_json(self.folder / "reading.json") if self.wanted else None


def prepare(report: Report, model: EncoderModel) -> Path:
    """Download and convert the model if need be. Runs in a child process."""
    from vaultagent.engines.embeddings.encoder_convert import convert

    if not model.local and not model_store.is_hub_name(model.name):
        raise NeedsOwner(Message("model.not_a_name", name=model.name, setting=model.setting))
    recipe = model_store.Recipe("encoder", model.setting, _BESIDE_WEIGHTS, convert)
    places = [] if model.local else [model.name]
    return model_store.prepare(report, recipe, model.name, places, model.models)
