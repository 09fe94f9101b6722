"""Give back what finished work has left behind: disk in the cache, and memory."""

import ctypes
import gc
import shutil
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

_ANSWER_DAYS = 14
_M_ARENA_MAX = -8


def clear_cache(cache: Path, queued_ids: Collection[str]) -> None:
    for work in cache.glob("jobs/*"):
        if work.name not in queued_ids:
            shutil.rmtree(work, ignore_errors=True)
    for answer in (*cache.glob("answers/*"), *cache.glob("replies/*")):
        with suppress(OSError):
            if time.time() - answer.stat().st_mtime > _ANSWER_DAYS * 86_400:
                answer.unlink()


def release_memory() -> None:
    gc.collect()
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):  # glibc keeps freed memory until asked
            ctypes.CDLL(None).malloc_trim(0)


def share_one_heap() -> None:
    """Make threads share a heap: glibc cannot trim their own, and Python's take turns anyway."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
