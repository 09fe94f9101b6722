"""One note as it was read: its bytes, its text and its properties."""

import hashlib
import math
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.text import encoding
from vaultagent.vault.disk import cloud
from vaultagent.vault.markup import private_mark, properties

TEXT_SUFFIXES = (".md", ".markdown", ".txt")
LINK = re.compile(r"\[\[([^\[\]|#\n]{1,300})(?:#\^([\w-]{1,80}))?")  # a note's name, a block's id
# In conversations and episodes each block ends with an id. Two of its marks are for outside text:
# x for what the agent made of some, and f for what the owner passed on.
OUTSIDE_MARKS = frozenset("xf")
BLOCK_MARK = re.compile(r"(?:^|^- .* )\^([a-z])-\w+$", re.MULTILINE)
# An episode's feeling and salience. They are no part of its words, so search never sees them.
EPISODE_TAG = re.compile(r" %%\w+ \([-\d. ]+\), salience [^%\n]*%%")
# The episodes that a sleep made a line from. By these, `forget` finds a paraphrase.
MADE_FROM = re.compile(r" ?%%from ([\w -]+)%%")


@dataclass(frozen=True)
class Note:
    path: str
    raw: bytes

    @classmethod
    def of(cls, path: str, text: str) -> "Note":
        return cls(path, text.encode(errors="replace"))

    @cached_property
    def text(self) -> str:
        return encoding.decode(self.raw)

    @cached_property
    def _parsed(self) -> properties.Parsed:
        return properties.parse(self.text)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.raw).hexdigest()

    @property
    def stem(self) -> str:
        """The note's name, without its folder or its `.md`."""
        return self.path.rpartition("/")[2][: -len(".md")]

    @property
    def properties(self) -> dict[str, Any]:
        return self._parsed.properties

    @property
    def body(self) -> str:
        return self._parsed.body

    @property
    def problem(self) -> Message | None:
        return self._parsed.problem

    def with_text(self, text: str) -> "Note":
        return self if text == self.text else Note.of(self.path, text)

    def get(self, key: str) -> str:
        return properties.text_of(self.properties.get(key))

    @property
    def is_outside(self) -> bool:
        """Written by strangers, or made from what they wrote. Canvases are mostly of sources."""
        clipped = "clippings" in self.get("tags") or any(
            self.get(key).startswith(("http://", "https://")) for key in ("source", "url")
        )
        made = self.get("agent_origin") == "outside" or self.get("agent_kind")
        return bool(clipped or made) or self.path.lower().endswith(".canvas")

    @property
    def holds_outside_text(self) -> bool:
        return self.is_outside or not OUTSIDE_MARKS.isdisjoint(BLOCK_MARK.findall(self.text))

    @cached_property
    def is_marked_private(self) -> bool:
        return private_mark.is_marked(self.text, self.properties, self.body)

    @property
    def original(self) -> str:
        """The name of the dropped file that a source's note was made from, if there was one."""
        named = self.get("agent_file") or self.get("source")
        link = LINK.search(named) if self.get("agent_kind") else None
        return link[1] if link else ""

    def ticked(self, key: str) -> bool:
        """A checkbox, as Obsidian sets it or as a person types it."""
        return self.get(key).lower() in ("true", "yes", "sí", "si", "x", "1")


def read_note(file: Path, path: str) -> Note:
    cloud.require(file, path)
    with file.open("rb") as stream:
        if os.fstat(stream.fileno()).st_size > limits.NOTE_BYTES:
            raise NeedsOwner(Message("note.too_large", limit=limits.NOTE_BYTES // limits.MB))
        return Note(path, stream.read())


def number(note: Note | None, key: str, otherwise: float = 0) -> float:
    """A property as a finite number, typed with a point or a comma."""
    try:
        value = float(note.get(key).replace(",", ".")) if note else otherwise
    except ValueError:
        return otherwise
    return value if math.isfinite(value) else otherwise
