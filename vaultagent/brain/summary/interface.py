"""What a summary is made from, and what it holds."""

from dataclasses import dataclass
from typing import Protocol

from vaultagent.core.progress import Report
from vaultagent.core.wording import Language

SHOWN_JOINT = " · "  # between the lines of one screen


@dataclass(frozen=True)
class Part:
    paragraphs: tuple[str, ...]
    title: str = ""
    shown: tuple[str, ...] = ()  # text on screen
    asides: frozenset[int] = frozenset()  # the paragraphs that are headings, captions and so on


@dataclass(frozen=True)
class Material:
    """Outside text to summarise, as plain paragraphs."""

    title: str
    parts: tuple[Part, ...]
    chaptered: bool = False  # each part wants a title and points of its own
    abstract: str = ""  # a paper's own summary


@dataclass(frozen=True)
class Gist:
    title: str
    points: tuple[str, ...]


@dataclass(frozen=True)
class Summary:
    """Plain text, not yet inert. `chapters` is by the number of the part, counted from 0."""

    by: str
    text: str
    points: tuple[str, ...]
    tags: tuple[str, ...]
    chapters: dict[int, Gist]


class SummaryWriter(Protocol):
    def summarize(self, material: Material, language: Language, report: Report) -> Summary: ...
