"""What the child process that watches a video gives back."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ScreenLine:
    """`top` and `height` are shares of the picture's height."""

    text: str
    top: float
    height: float


@dataclass(frozen=True)
class Screen:
    time: float
    lines: tuple[ScreenLine, ...]


@dataclass(frozen=True)
class Frame:
    time: float  # when its slide or scene begins
    file: Path
    width: int
    height: int


@dataclass(frozen=True)
class Visuals:
    frames: tuple[Frame, ...] = ()
    cuts: tuple[float, ...] = ()
    screens: tuple[Screen, ...] = ()
