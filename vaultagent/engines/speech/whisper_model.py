"""From the `whisper_model` setting to a folder that faster-whisper can load."""

import re
from pathlib import Path

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Report
from vaultagent.core.wording import Message
from vaultagent.engines.models import model_store

_READY = ("model.bin", "config.json", "preprocessor_config.json", "tokenizer.json", "vocabulary.*")
_BESIDE_WEIGHTS = (
    "*config.json",
    "tokenizer.json",
    "vocab.json",
    "merges.txt",
    "added_tokens.json",
)
_SIZES = re.compile(r"(tiny|base|small|medium)(\.en)?|large-v[23]")


def repositories(name: str) -> list[str]:
    """Where to look, in order: the ready-made build, then the publisher's own weights."""
    name = {"large": "large-v3", "turbo": "large-v3-turbo"}.get(name, name)
    if _SIZES.fullmatch(name):
        return [f"Systran/faster-whisper-{name}", f"openai/whisper-{name}"]
    if name == "large-v1":
        return ["Systran/faster-whisper-large-v1", "openai/whisper-large"]
    if name == "large-v3-turbo":
        return ["mobiuslabsgmbh/faster-whisper-large-v3-turbo", "openai/whisper-large-v3-turbo"]
    if distilled := re.fullmatch(r"distil-((small|medium)\.en|large-v[23])", name):
        return [f"Systran/faster-distil-whisper-{distilled[1]}", f"distil-whisper/{name}"]
    if model_store.is_hub_name(name):
        return [name]
    raise NeedsOwner(Message("model.unknown", name=name))


def is_here(name: str, models: Path) -> bool:
    """Whether the model needs no download. A name that can be no model is an error."""
    if not _SIZES.fullmatch(name) and Path(name).expanduser().is_dir():
        return True
    return bool(repositories(name)) and model_store.place("whisper", name, False, models).is_dir()


def prepare(report: Report, name: str, models: Path) -> Path:
    folder = Path(name).expanduser()
    local = not _SIZES.fullmatch(name) and folder.is_dir()
    if local and (folder / "model.bin").is_file():
        return folder
    recipe = model_store.Recipe("whisper", "whisper_model", _BESIDE_WEIGHTS, _convert, _READY)
    return model_store.prepare(report, recipe, name, [] if local else repositories(name), models)


def _convert(source: Path, target: Path) -> None:
    from vaultagent.engines.speech.whisper_convert import convert

    convert(source, target)
