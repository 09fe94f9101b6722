"""From the `whisper_model` setting to a folder that faster-whisper can load."""

import re
import shutil
from pathlib import Path

from filelock import FileLock

from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure, NeedsOwner
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message

_READY = ("model.bin", "config.json", "preprocessor_config.json", "tokenizer.json", "vocabulary.*")
_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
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
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        return [name]
    raise NeedsOwner(Message("model.unknown", name=name))


def prepare(report: Report, name: str, models: Path) -> Path:
    """Downloads and converts on first use. After that it needs no network."""
    folder = Path(name).expanduser()
    local = not _SIZES.fullmatch(name) and folder.is_dir()
    if local and (folder / "model.bin").is_file():
        return folder
    weights = sorted(folder.glob("model*.safetensors")) if local else []
    if local and not weights:
        raise NeedsOwner(Message("model.no_weights", name=name))
    versions = [f"{file.resolve()} {file.stat().st_mtime_ns}" for file in weights]
    label = re.sub(r"[^\w.-]+", "-", folder.name)
    target = models / f"whisper-{label}-{digest(name, *versions)[:8]}"
    if not target.is_dir():
        places = [] if local else repositories(name)
        models.mkdir(parents=True, exist_ok=True)
        report(Progress("model"))
        with FileLock(f"{target}.lock"):
            if local and not target.is_dir():
                _convert(name, folder, target)
            elif not target.is_dir():
                _fetch_first(report, places, target)
    return target


def _fetch_first(report: Report, places: list[str], target: Path) -> None:
    for repository in places:
        try:
            _fetch(report, repository, target)
        except Failure:
            if repository == places[-1]:
                raise
        else:
            return


def _fetch(report: Report, repository: str, target: Path) -> None:
    from vaultagent.engines import hub

    files = hub.files_of(repository)
    download = Path(f"{target}.{digest(repository)[:8]}.download")
    if "model.bin" in files:
        hub.download(report, repository, hub.matching(files, _READY), download)
        download.rename(target)
    elif hub.matching(files, _WEIGHTS):
        hub.download(report, repository, hub.matching(files, _WEIGHTS + _BESIDE_WEIGHTS), download)
        report(Progress("model"))
        _convert(repository, download, target)
        shutil.rmtree(download)
    else:
        raise NeedsOwner(Message("model.no_weights", name=repository))


def _convert(name: str, source: Path, target: Path) -> None:
    from vaultagent.engines.whisper_convert import convert

    unfinished = Path(f"{target}.converting")
    unfinished.mkdir(exist_ok=True)
    try:
        convert(source, unfinished)
    except (OSError, MemoryError):
        raise
    except Exception as error:  # safetensors and tokenizers raise no common type
        raise NeedsOwner(Message("model.unusable", name=name, reason=repr(error)[:200])) from error
    unfinished.rename(target)
