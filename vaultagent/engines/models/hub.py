"""Download a model's files from Hugging Face, with progress. For child processes only."""

import threading
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors

from vaultagent.core.errors import NeedsOwner, TryLater
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message


def files_of(repository: str, setting: str) -> dict[str, int]:
    """Each file's size. No token is sent: a login found on the machine is not ours to use."""
    try:
        info = huggingface_hub.model_info(repository, files_metadata=True, token=False, timeout=30)
    except Exception as error:
        raise _failure(repository, setting, error) from error
    return {file.rfilename: file.size or 0 for file in info.siblings or ()}


def matching(files: dict[str, int], patterns: Sequence[str]) -> dict[str, int]:
    return {
        name: size
        for name, size in files.items()
        if any(fnmatch(name, one) and name.count("/") == one.count("/") for one in patterns)
    }


def download(
    report: Report, repository: str, files: dict[str, int], folder: Path, setting: str
) -> None:
    finished = threading.Event()

    def measure() -> None:
        total, last = sum(files.values()), None
        while not finished.wait(0.3):
            try:
                size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
            except OSError:  # a finished file was renamed meanwhile
                continue
            if size != last:
                report(Progress("model", min(1, size / total) if total else None))
            last = size

    threading.Thread(target=measure, daemon=True).start()
    try:
        for name in files:
            huggingface_hub.hf_hub_download(repository, name, local_dir=folder, token=False)
    except Exception as error:
        raise _failure(repository, setting, error) from error
    finally:
        finished.set()


def _failure(repository: str, setting: str, error: Exception) -> NeedsOwner | TryLater:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404) or isinstance(error, errors.HFValidationError):
        return NeedsOwner(Message("model.not_found", name=repository, setting=setting))
    reason = str(error).partition("\n")[0][:200] or type(error).__name__
    return TryLater(Message("model.unreachable", name=repository, reason=reason))
