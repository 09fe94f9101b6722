"""The file in which launchd keeps a service's error output, and which it never shortens."""

import os
from contextlib import suppress
from pathlib import Path

VARIABLE = "VAULTAGENT_SERVICE_STDERR"

_MOST_BYTES = 1_000_000


def is_in_use() -> bool:
    return VARIABLE in os.environ


def empty_if_long() -> None:
    """Empty the file, in which a service that cannot start says why every 30 seconds."""
    if is_in_use():
        with suppress(OSError):
            if (file := Path(os.environ[VARIABLE])).stat().st_size > _MOST_BYTES:
                os.truncate(file, 0)
