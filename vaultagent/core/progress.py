"""How long work tells its caller where it is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Stage = Literal[
    "queued",
    "fetching",
    "reading",
    "scanning",
    "downloading",
    "model",
    "listening",
    "watching",
    "screen",
    "summarising",
    "indexing",
    "search_model",
    "embedding",
    "simulating",
]


@dataclass(frozen=True)
class Progress:
    stage: Stage
    fraction: float | None = None


# Work calls this often. It raises Cancelled when the work should stop.
Report = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """A Report for calls that are brief, and better finished than cut short."""
