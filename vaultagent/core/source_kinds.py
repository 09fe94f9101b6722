"""The kinds of source that a Library note's `agent_kind` can name."""

from dataclasses import dataclass
from typing import Literal

# Which fields of a Document hold the source: `content`, `pages`, or `cues` and `markers`.
Layout = Literal["text", "pages", "timed"]


@dataclass(frozen=True)
class SourceKind:
    layout: Layout
    has_frames: bool = False  # such a source gets a canvas unasked, and its frames go to the chat


# Each kind also has a line under [original] in words/<language>/library.toml.
SOURCE_KINDS = {
    "article": SourceKind("text"),
    "video": SourceKind("timed", has_frames=True),
    "audio": SourceKind("timed"),
    "pdf": SourceKind("pages"),
}


def source_kind(name: str) -> SourceKind:
    """The row for an `agent_kind`. Any other note, such as a photo's, counts as text."""
    return SOURCE_KINDS.get(name, SourceKind("text"))
