"""Agent/Proposals: a change that waits for the owner's tick, shown as the lines that it changes.

The note is the only record of the change, so nothing is done that the owner was not shown.
"""

import json
import re
from dataclasses import dataclass, replace
from typing import cast, get_args

from vaultagent.core.cache import digest
from vaultagent.core.wording import LANGUAGES, Message, say
from vaultagent.mind.turn import difference
from vaultagent.mind.turn.difference import Action, Difference, Outdated
from vaultagent.mind.unscreened import Bookkeeper, Storage
from vaultagent.vault.folders.copies import gist_of
from vaultagent.vault.folders.note_folder import NoteFolder
from vaultagent.vault.layout import PROPOSALS
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.inert import inert_line, inert_value, link_or_name
from vaultagent.vault.markup.tex import ZERO_WIDTH
from vaultagent.vault.note import Note

_BOX = re.compile(r"^[-*] \[(.)\] (.*)", re.MULTILINE)
# The first release stored the tool's call, and worked the change out after the tick.
_CALL = re.compile(r"^(`{3,})json\n((?:(?!^`{3,}json$).)*?)\n\1$", re.MULTILINE | re.DOTALL)
_HOME_LINES, _HOME_CHARACTERS = 12, 1_500


@dataclass(frozen=True)
class Proposal:
    """`remark` is what the owner should know that the lines do not say."""

    why: Message
    change: Difference
    remark: Message | None = None


class Proposals(Bookkeeper):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.folder = NoteFolder(self._vault, PROPOSALS, self._clock)

    def add(self, tool: str, proposal: Proposal, job: str) -> str:
        """Returns the note's path."""
        change = proposal.change
        title = self._say(f"propose.{tool}")
        blocks = [
            f"- [ ] {self._say('propose.approve', title=title)}",
            inert_line(f"{proposal.why.render(self._language)} {self._say('propose.help')}"),
            self.shown(proposal),
        ]
        path = self.folder.place(title, digest(job, change.path, *change.lines))
        fields = {"agent_status": "open", "agent_origin": "outside", **_fields(change)}
        self._writer.create(path, properties.compose(fields, "\n\n".join(blocks) + "\n"), job)
        return path

    def shown(self, proposal: Proposal) -> str:
        """Where the change goes, and its lines, as safe Markdown."""
        change = proposal.change
        place = "end" if change.action == "text" and not change.old else change.action
        lead = self._say(f"difference.{place}", link=link_or_name(change.path))
        remark = inert_line(proposal.remark.render(self._language)) if proposal.remark else ""
        return f"{remark} {lead}\n\n{change.fenced()}".lstrip()

    def fits(self, change: Difference) -> bool:
        """Whether a change that was worked out from a screened note applies to the whole note."""
        try:
            change.applied_to(self._vault.read(change.path) or Note(change.path, b""))
        except Outdated:
            return False
        return True

    def open(self) -> list[Note]:
        return [note for note in self.folder.notes() if note.get("agent_status") == "open"]

    def due(self) -> list[Note]:
        """The proposals that were cut short, are ticked, or are still stored as a call."""
        working = [note for note in self.folder.notes() if note.get("agent_status") == "working"]
        return working + [note for note in self.open() if is_ticked(note) or is_call(note)]

    def untold(self) -> list[Note]:
        return [note for note in self.open() if not note.ticked("agent_told") and not is_call(note)]

    def for_chat(self, note: Note) -> str:
        """A whole proposal, with a link in the place of its box. Empty if it must reach no chat."""
        path = _path_of(note)
        targets = [self._vault.read(path) or Note(path, b"")] if path else []
        if any(map(self._vault.privacy.is_withheld, [note, *targets])):
            return ""
        text = _BOX.sub(r"**\2**", note.body.strip(), count=1)
        for language in LANGUAGES:
            text = text.replace(f" {say('propose.help', language)}", "", 1)
        if fence := difference.FENCE.search(text):
            text = text[: fence.end()]
        link = markdown.wikilink(note.path, label=note.path.removesuffix(".md"))
        return f"{text}\n\n{link if markdown.can_link(note.path) else inert_line(note.path)}"

    def for_home(self) -> dict[str, str]:
        """By each open one's path, the start of its difference as safe Markdown."""
        return {note.path: shown for note in self.open() if (shown := self._opening(note))}

    def tick(self, note: Note) -> None:
        def ticked(now: Note) -> str:
            return properties.with_body(now.text, _BOX.sub(r"- [x] \2", now.body, count=1))

        self._writer.edit(note.path, ticked, "tick")

    def mark(self, path: str, status: str, error: str = "", versions: str = "") -> None:
        """While it is `working`, `versions` are its note's hashes before and after."""
        changes = {"agent_status": status, "agent_error": inert_value(error) or None}
        changes["agent_versions"] = versions or None
        self._writer.set_properties(path, changes, digest(path))

    def restate(self, note: Note, proposal: Proposal) -> None:
        """Put the difference in the place of the stored call. Buttons already sent still work."""

        def restated(now: Note) -> str:
            if call_checksum(now) != call_checksum(note):
                return now.text
            body = _CALL.sub(lambda _: self.shown(proposal), now.body, count=1)
            text = properties.splice(properties.with_body(now.text, body), _fields(proposal.change))
            seals = f"{call_checksum(Note(now.path, text.encode()))} {call_checksum(now)}"
            return properties.splice(text, {"agent_seals": seals})

        self._writer.edit(note.path, restated, digest(note.path))

    def carried_out(self, path: str, job: str) -> None:
        if (note := self._vault.read(path)) and (stamp := self._vault.stamp(path)):
            self._handled.take(PROPOSALS, path, gist_of(note), stamp, job)

    def has_come_back(self, note: Note) -> bool:
        """Whether a proposal was carried out before, and sync or a restore has opened it again."""
        stamp = self._vault.stamp(note.path)
        back = self._handled.returned(PROPOSALS, note.path, gist_of(note), stamp) if stamp else None
        return back is not None and (back.certain or not self._handled.is_undone(back.deed))

    def _opening(self, note: Note) -> str:
        if not self.for_chat(note):
            return ""  # Home is not private
        if (change := change_in(note)) is None:
            return ""
        whole = "\n".join(change.lines)
        start = "\n".join(change.lines[:_HOME_LINES])[:_HOME_CHARACTERS]
        opening = replace(change, lines=tuple(start.split("\n")))
        shown = self.shown(Proposal(Message("propose.waiting"), opening))
        more = self._say("difference.more", link=link_or_name(note.path))
        return shown if start == whole else f"{shown}\n\n{more}"


def change_in(note: Note) -> Difference | None:
    """The difference that a proposal shows. None if an edit has spoiled it."""
    fence, action = difference.FENCE.search(note.body), note.get("agent_action")
    lines = difference.lines_in(fence) if fence else None
    if not lines or action not in get_args(Action):
        return None
    return Difference(cast(Action, action), _path_of(note), lines)


def is_call(note: Note) -> bool:
    return not note.get("agent_action") and _CALL.search(note.body) is not None


def call_in(note: Note) -> tuple[str, object]:
    """The tool's name and its arguments. The name is empty if an edit has spoiled them."""
    try:
        found = _CALL.search(note.body)
        arguments = dict(json.loads(found[2] if found else ""))
    except (ValueError, TypeError):
        return "", None
    return str(arguments.pop("tool", "")), arguments


def is_ticked(note: Note) -> bool:
    box = _BOX.search(note.body.partition("```")[0])
    return box is not None and box[1] in "xX"


def call_checksum(note: Note) -> str:
    """A checksum of the change, so that an approval given elsewhere is for what was shown."""
    if is_call(note) and (call := _CALL.search(note.body)):
        return digest(note.path, call[2])
    seal = digest(note.path, repr(change_in(note)))
    restated, _, as_call = note.get("agent_seals").partition(" ")
    return as_call if seal == restated else seal


def _fields(change: Difference) -> dict[str, properties.Value | None]:
    path = re.sub("(?<=<)(?=%)", ZERO_WIDTH, change.path)
    return {"agent_action": change.action, "agent_path": path or None}


def _path_of(note: Note) -> str:
    return note.get("agent_path").replace(f"<{ZERO_WIDTH}%", "<%")
