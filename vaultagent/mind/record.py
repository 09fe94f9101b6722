"""Agent/Conversations: all that was said, in both directions and on every channel."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from vaultagent.core.wording import say
from vaultagent.mind.calendar import Calendar
from vaultagent.vault import markdown
from vaultagent.vault.files import CONVERSATIONS, Note, Vault
from vaultagent.vault.writer import Writer

_ENTRY = re.compile(
    r"^> \*\*(?P<time>\d\d:\d\d) [^*\n]+\*\* \([^()\n]*\):(?P<text>.*(?:\n>.*)*)"
    r"\n\n\^(?P<mark>[mrx])-(?P<key>\w+)$",
    re.MULTILINE,
)
_THREAD_DAYS = 7


@dataclass(frozen=True)
class Line:
    """`mark` is m for the owner, r for the agent, and x if that draws on outside text."""

    wall: datetime
    mark: str
    key: str
    text: str

    @property
    def by_owner(self) -> bool:
        return self.mark == "m"


def append_to_day(writer: Writer, folder: str, day: date, block: str, job: str) -> str:
    """A block that ends with the same id as one that is there is not added again."""
    path = f"{folder}/{day}.md"
    own_id = block.rpartition("^")[2]

    def extended(note: Note) -> str:
        there = re.search(rf"\^{own_id}$", note.text, re.MULTILINE)
        return note.text if there else f"{note.text.rstrip()}\n\n{block}\n"

    with writer.turn():
        if not writer.create(path, f"{block}\n", job):
            writer.edit(path, extended, job)
    return path


class Record:
    def __init__(self, vault: Vault, writer: Writer, calendar: Calendar) -> None:
        self._vault = vault
        self._writer = writer
        self._calendar = calendar

    def add(self, mark: str, key: str, channel: str, text: str, at: datetime | None = None) -> None:
        """`text` is Markdown that is safe already."""
        wall = self._calendar.wall(at)
        who = say("talk.owner" if mark == "m" else "talk.agent", self._vault.settings.language)
        gap = "\n\n" if re.match(r"[-*+#>|]|```|~~~|\d+[.)] ", text) else " "
        entry = markdown.quoted(f"**{wall:%H:%M} {who}** ({channel}):{gap}{text.strip()}")
        append_to_day(self._writer, CONVERSATIONS, wall.date(), f"{entry}\n\n^{mark}-{key}", key)

    def reply(self, key: str) -> Line | None:
        return next((one for one in self.recent() if one.key == key and not one.by_owner), None)

    def recent(self, at_least: int = 10**6) -> list[Line]:
        """The last days' lines, oldest first."""
        today = self._calendar.wall().date()
        lines: list[Line] = []
        for day in (today - timedelta(back) for back in range(_THREAD_DAYS)):
            if len(lines) < at_least and (note := self._vault.read(f"{CONVERSATIONS}/{day}.md")):
                lines[:0] = [_line(day, entry) for entry in _ENTRY.finditer(note.text)]
        return lines


def _line(day: date, entry: re.Match[str]) -> Line:
    hour, minute = map(int, entry["time"].split(":"))
    wall = datetime(day.year, day.month, day.day) + timedelta(hours=hour, minutes=minute)
    return Line(wall, entry["mark"], entry["key"], re.sub(r"\n> ?", "\n", entry["text"]).strip())
