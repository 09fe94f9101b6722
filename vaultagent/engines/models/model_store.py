"""Models kept on this machine, ready for CTranslate2. Once there, they need no network."""

import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure, NeedsOwner
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message

_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")


@dataclass(frozen=True)
class Recipe:
    """How one kind of model is got. Files are named by patterns."""

    kind: str
    setting: str  # the one to check when something is wrong
    beside_weights: tuple[str, ...]
    convert: Callable[[Path, Path], None]
    ready_made: tuple[str, ...] = ()


def is_hub_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name))


def unusable(name: object, setting: str, reason: object) -> Message:
    return Message("model.unusable", name=name, reason=reason, setting=setting)


def place(kind: str, name: str, local: bool, models: Path) -> Path:
    """Where the model is, or will be. A local folder gets a new place when its weights change."""
    folder = Path(name).expanduser()
    weights = sorted(folder.glob("model*.safetensors")) if local else []
    versions = [f"{file.resolve()} {file.stat().st_mtime_ns}" for file in weights]
    label = re.sub(r"[^\w.-]+", "-", folder.name)
    return models / f"{kind}-{label}-{digest(name, *versions)[:8]}"


def prepare(
    report: Report, recipe: Recipe, name: str, repositories: Sequence[str], models: Path
) -> Path:
    """Get a model from the first of `repositories` that has it. With none, `name` is a folder."""
    folder = Path(name).expanduser()
    if not repositories and not any(folder.glob("model*.safetensors")):
        raise NeedsOwner(Message("model.no_weights", name=name, setting=recipe.setting))
    target = place(recipe.kind, name, not repositories, models)
    if not target.is_dir():
        models.mkdir(parents=True, exist_ok=True)
        report(Progress("model"))
        with FileLock(f"{target}.lock"):
            if not repositories and not target.is_dir():
                _convert(recipe, name, folder, target)
            elif not target.is_dir():
                _fetch_first(report, recipe, repositories, target)
    return target


def _fetch_first(report: Report, recipe: Recipe, places: Sequence[str], target: Path) -> None:
    for repository in places[:-1]:
        with suppress(Failure):
            return _fetch(report, recipe, repository, target)
    return _fetch(report, recipe, places[-1], target)


def _fetch(report: Report, recipe: Recipe, repository: str, target: Path) -> None:
    from vaultagent.engines.models import hub

    files = hub.files_of(repository, recipe.setting)
    ready = bool(recipe.ready_made) and "model.bin" in files
    if not ready and not hub.matching(files, _WEIGHTS):
        raise NeedsOwner(Message("model.no_weights", name=repository, setting=recipe.setting))
    wanted = hub.matching(files, recipe.ready_made if ready else _WEIGHTS + recipe.beside_weights)
    download = Path(f"{target}.{digest(repository)[:8]}.download")
    hub.download(report, repository, wanted, download, recipe.setting)
    if ready:
        download.rename(target)
    else:
        report(Progress("model"))
        _convert(recipe, repository, download, target)
        shutil.rmtree(download)


def _convert(recipe: Recipe, name: str, source: Path, target: Path) -> None:
    unfinished = Path(f"{target}.converting")
    unfinished.mkdir(exist_ok=True)
    try:
        recipe.convert(source, unfinished)
    except (OSError, MemoryError):
        raise
    except Exception as error:  # safetensors and tokenizers raise no common type
        raise NeedsOwner(unusable(name, recipe.setting, repr(error)[:200])) from error
    unfinished.rename(target)
