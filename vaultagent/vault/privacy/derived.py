"""What the agent made from a note is as private as that note.

A list for each day says what each reply, memory and note of the agent's drew on:

    - r-4f1c9a22d0 ← [[Health/Blood test]] r-77b0e1c5aa
    - [[Agent/Notes/Plan]] ← [[Library/Compost]]

A name without brackets is a block of the agent's own records. Links are used so that Obsidian
keeps them right when a note is renamed.
"""

import re
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from vaultagent.text import encoding
from vaultagent.vault.disk import cloud
from vaultagent.vault.disk.listing import Stamp, list_files
from vaultagent.vault.layout import CONVERSATIONS, SOURCES
from vaultagent.vault.names import name_key
from vaultagent.vault.note import LINK, MADE_FROM

KEY_LENGTH = 10  # an exchange and its episode have the same key, of which the episode has this much
OWNERS_MARKS = ("m-", "f-")  # begin the ids of what the owner said or passed on

_REST = 1  # seconds between looks at every day's list, which each note that is shown asks for
# How far a trace goes, and what a step back takes of that. From a reply it passes one other reply.
_REACH, _THROUGH_BLOCK, _THROUGH_NOTE = 3, 2, 1
_LISTED = re.compile(r"\[\[([^\[\]|\n]{1,300})[^\[\]\n]{0,300}\]\]|`([^`\n]{1,300})`|\b([a-z]-\w+)")
_OUTCOME = re.compile(r"^(> \[!info\] .*)((?:\n>.*)*)", re.MULTILINE)
_BLOCK_ID = re.compile(r"\^([a-z]-\w+)\s*$")


def block_name(block_id: str) -> str:
    """The same for a reply and for the episode of it."""
    return f"^{block_id[2 : 2 + KEY_LENGTH]}"


def note_name(path: str) -> str:
    return name_key(path.rpartition("/")[2]).removesuffix(".md")


def linked_in(text: str) -> list[str]:
    return [name for name, _ in LINK.findall(text)]


def blocks_in(text: str) -> Iterator[tuple[range, str, str]]:
    """The lines (from 0), id and text of each entry of a conversation and of each other line."""
    lines, start = text.split("\n"), 0
    while start < len(lines):
        end = start + 1
        if lines[start].startswith(">"):
            while end < len(lines) and lines[end].startswith(">"):
                end += 1
            if end + 1 < len(lines) and not lines[end] and _BLOCK_ID.match(lines[end + 1]):
                end += 2
        found = _BLOCK_ID.search(lines[end - 1][-100:])
        if lines[start]:
            yield range(start, end), found[1] if found else "", "\n".join(lines[start:end])
        start = end


def without_outcomes(task: str) -> str:
    """A task less what the agent wrote under it. Each outcome keeps its first line and length."""
    return _OUTCOME.sub(lambda one: one[1] + "\n>" * one[2].count("\n"), task)


def _citations(conversation: str) -> dict[str, list[str]]:
    return {
        block_name(block_id): linked_in(block)
        for _, block_id, block in blocks_in(conversation)
        if block_id and not block_id.startswith(OWNERS_MARKS) and "[[" in block
    }


class SourceLists:
    """The days' lists. Only one that has changed is read again.

    A conversation from before the first list has only its replies' citations to go by.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._unlisted: list[str] | None = None
        self._newest = SOURCES
        self._looked = float("-inf")
        self._ends: list[Stamp | None] = []
        self._lock = threading.Lock()
        self._days: dict[str, tuple[Stamp, dict[str, list[str]]]] = {}
        self._all: dict[str, list[str]] = {}

    def read(self) -> dict[str, list[str]]:
        """From the name of a block or a note to its sources: names of blocks, and links."""
        with self._lock:
            now, ends = time.monotonic(), self._stamps_of_ends()
            if now - self._looked < _REST and ends == self._ends:
                return self._all
            cloud.require(self._root / SOURCES, SOURCES)
            files = list_files(self._root, SOURCES).files
            self._newest = max(files, default=SOURCES)
            files |= self._earlier_conversations(files)
            if files != {path: stamp for path, (stamp, _) in self._days.items()}:
                self._days = {path: self._day(path, stamp) for path, stamp in files.items()}
                self._all = {}
                for _, day in self._days.values():
                    for name, sources in day.items():
                        self._all[name] = self._all.get(name, []) + sources
            self._looked, self._ends = now, ends
            return self._all

    def _earlier_conversations(self, lists: Collection[str]) -> dict[str, Stamp]:
        if self._unlisted is None:
            first = min((path.rpartition("/")[2] for path in lists), default="9999")
            days = (self._root / CONVERSATIONS).glob("[0-9]*.md")
            self._unlisted = [f"{CONVERSATIONS}/{d.name}" for d in days if d.name <= first]
        return {path: stamp for path in self._unlisted if (stamp := self._stamp(path))}

    def _stamps_of_ends(self) -> list[Stamp | None]:
        """Whatever the agent adds shows in these at once."""
        return [self._stamp(SOURCES), self._stamp(self._newest)]

    def _stamp(self, path: str) -> Stamp | None:
        with suppress(OSError):
            return Stamp.of((self._root / path).stat())
        return None

    def _day(self, path: str, stamp: Stamp) -> tuple[Stamp, dict[str, list[str]]]:
        if (known := self._days.get(path)) and known[0] == stamp:
            return known
        file = self._root / path
        cloud.require(file, path)
        if path.startswith(f"{CONVERSATIONS}/"):
            with suppress(OSError):
                return stamp, _citations(encoding.decode(file.read_bytes()))
            return stamp, {}
        day: dict[str, list[str]] = {}
        for line in encoding.decode(file.read_bytes()).split("\n"):
            listed = _LISTED.findall(line) if " ← " in line else []
            if named := [link or plain or block_name(block) for link, plain, block in listed]:
                day.setdefault(note_name(named[0]), []).extend(named[1:])
        return stamp, day


class Tracer:
    """One inquiry into what leads back to a private note. It is not kept, since notes change.

    It goes back to second hand and no further. Each reply echoes the one before it, so an endless
    chain would let one private note take all later conversation with it. A note may be a copy of
    a reply, so it counts for less than a hand.
    """

    def __init__(self, lists: dict[str, list[str]], is_private: Callable[[str], bool]) -> None:
        """`is_private` takes a note's name as a link has it."""
        self._lists = lists
        self._is_private = is_private
        self._verdicts: dict[tuple[str, int], bool] = {}

    def drew_on_private(self, *names: str) -> bool:
        """Whether one of these blocks or notes is listed as made from a private note."""
        return any(
            self._leads_to_private(source, _REACH if name[:1] == "^" else _REACH + _THROUGH_BLOCK)
            for name in names
            for source in self._lists.get(name, ())
        )

    def cites_private(self, text: str) -> bool:
        links = LINK.findall(text)
        blocks = [block for _, block in links if block] + " ".join(MADE_FROM.findall(text)).split()
        cited = [*(name for name, _ in links), *map(block_name, blocks)]
        return any(self._leads_to_private(source, _REACH + _THROUGH_BLOCK) for source in cited)

    def without_private(self, text: str) -> str:
        """Only the agent's own blocks have ids. Their lines stay, empty, so that no other moves."""
        lines = text.split("\n")
        for numbers, block_id, block in blocks_in(text):
            if not block_id or block_id.startswith(OWNERS_MARKS):
                continue
            if self.drew_on_private(block_name(block_id)) or self.cites_private(block):
                lines[numbers.start : numbers.stop] = [""] * len(numbers)
        return "\n".join(lines)

    def _leads_to_private(self, source: str, reach: int) -> bool:
        if (source, reach) not in self._verdicts:
            is_block = source.startswith("^")
            left = reach - (_THROUGH_BLOCK if is_block else _THROUGH_NOTE)
            itself = not is_block and self._is_private(source)
            behind = self._lists.get(note_name(source), ()) if left >= 0 else ()
            found = itself or any(self._leads_to_private(one, left) for one in behind)
            self._verdicts[source, reach] = found
        return self._verdicts[source, reach]
