"""Results that cost time or money, kept outside the vault. Losing them loses nothing."""

import hashlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any


def digest(*parts: str) -> str:
    """A short, stable name for some text."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def load_json(file: Path) -> Any:
    """What `save_json` stored, or None if it is missing or damaged."""
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError):
        return None


def save_json(file: Path, value: object) -> None:
    save_bytes(file, json.dumps(value).encode())


def save_bytes(file: Path, content: bytes) -> None:
    """Write a file whole or not at all, readable by its owner alone."""
    file.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=file.parent, suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
        Path(temporary).replace(file)
    finally:
        Path(temporary).unlink(missing_ok=True)
