"""Agent/Conversations: all that was said, in both directions and on every channel."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from vaultagent.core.errors import Failure
from vaultagent.mind.shared_notes import SharedNotes
from vaultagent.mind.unscreened import Bookkeeper, unscreened
from vaultagent.vault.folders.day_notes import append_to_day
from vaultagent.vault.layout import CONVERSATIONS
from vaultagent.vault.markup import markdown
from vaultagent.vault.note import Note
from vaultagent.vault.privacy import sources_read

_ENTRY = re.compile(
    r"^> \*\*(?P<time>\d\d:\d\d) [^*\n]+\*\* \([^()\n]*\):(?P<text>.*(?:\n>.*)*)"
    r"(?:\n\n\^(?P<mark>[mfrx])-(?P<key>\w+)$)?",
    re.MULTILINE,
)
_SAME_WORDS = 0.8  # the share that tells a message, since a chat shows links in its own way
_THREAD_DAYS = 7


@dataclass(frozen=True)
class Utterance:
    """`mark` is m for the owner and r for the agent, or f and x if it holds outside text."""

    wall: datetime
    mark: str
    key: str
    text: str

    @property
    def by_owner(self) -> bool:
        return self.mark in "mf"


def entry(wall: datetime, who: str, channel: str, text: str, mark: str, key: str) -> str:
    gap = "\n\n" if re.match(r"[-*+#>|]|```|~~~|\d+[.)] ", text) else " "
    quoted = markdown.quoted(f"**{wall:%H:%M} {who}** ({channel}):{gap}{text.strip()}")
    return f"{quoted}\n\n^{mark}-{key}"


class ConversationLog(Bookkeeper):
    def add(self, mark: str, key: str, channel: str, text: str, at: datetime | None = None) -> None:
        """`text` is Markdown that is safe already."""
        wall = self._owner_time.wall(at)
        who = self._say("talk.owner" if mark in "mf" else "talk.agent")
        block = entry(wall, who, channel, text, mark, key)
        append_to_day(self._writer, CONVERSATIONS, wall.date(), block, key)

    def heard(self, key: str) -> bool:
        return self._holds(f"[mf]-{key}")

    def reply(self, key: str) -> Utterance | None:
        lines = self.recent() if self._holds(f"[rx]-{key}") else []
        return next((one for one in lines if one.key == key and not one.by_owner), None)

    def recent(self, at_least: int = 10**6) -> list[Utterance]:
        """The last days' lines, oldest first."""
        lines: list[Utterance] = []
        for day, note in self._days():
            lines[:0] = lines_in(day, note)
            if len(lines) >= at_least:
                break
        return lines

    def thread(self, most: int, but_for: str) -> list[Utterance]:
        """The last lines that a model may see, oldest first, less those with the key `but_for`."""
        entries: list[tuple[Utterance, str]] = []
        for day, whole in self._days():
            if note := self._vault.privacy.shared(whole):
                found = (one for one in _ENTRY.finditer(note.text) if one["key"] != but_for)
                entries[:0] = [(_line(day, one), one[0]) for one in found]
            if len(entries) >= most:
                break
        sources_read.saw_records("\n\n".join(text for _, text in entries[-most:]))
        return [line for line, _ in entries[-most:]]

    def _holds(self, block_id: str) -> bool:
        return any(re.search(rf"\^{block_id}\b", note.text) for _, note in self._days())

    def _days(self) -> Iterator[tuple[date, Note]]:
        for day in self._owner_time.last_days(_THREAD_DAYS):
            if note := self._vault.read(f"{CONVERSATIONS}/{day}.md"):
                yield day, note


def is_withheld(notes: SharedNotes, quoted: str) -> bool:
    """Whether a message, as a chat shows it, is a reply that no model may see any longer."""
    vault, words = unscreened(notes), _words(quoted)
    longest = max(words, key=len, default="")

    def has_reply(note: Note | None) -> bool:
        entries = _ENTRY.finditer(note.text) if note else ()
        replies = (one["text"] for one in entries if one["mark"] in ("r", "x"))
        return any(len(words & _words(one)) >= _SAME_WORDS * len(words) for one in replies)

    for path in vault.walk(CONVERSATIONS).files if words else ():
        with suppress(Failure, OSError):
            note = vault.read(path)
            there = note and longest in note.text.casefold() and has_reply(note)
            if there and not has_reply(vault.privacy.shared(note)):
                return True
    return False


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def lines_in(day: date, note: Note) -> list[Utterance]:
    return [_line(day, found) for found in _ENTRY.finditer(note.text) if found["key"]]


def _line(day: date, found: re.Match[str]) -> Utterance:
    hour, minute = map(int, found["time"].split(":"))
    wall = datetime(day.year, day.month, day.day) + timedelta(hours=hour, minutes=minute)
    text = re.sub(r"\n> ?", "\n", found["text"]).strip()
    return Utterance(wall, found["mark"], found["key"], text)
