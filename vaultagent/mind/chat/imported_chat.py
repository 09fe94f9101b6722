"""An exported chat as conversation notes, one for each day.

A message is imported once, and again when an export has a later edit of it. A day's note records
a fingerprint of each message as it was imported, which tells the owner's edits from the export's.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

from vaultagent.channels.formatting import to_markdown
from vaultagent.channels.telegram.export import Chat, ExportedMessage
from vaultagent.core.cache import digest
from vaultagent.core.wording import say
from vaultagent.library.captures.capture import Capture, link_capture
from vaultagent.library.captures.find_links import links_in
from vaultagent.mind.messages import conversations
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.vault import names
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import IMPORTED
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note

_JOB = "import"
_VERSIONS = "agent_imported"
_VERSION = re.compile(r"(tn?\d+):(\w+)(?::(\d+))?")
_BLOCK_ID = re.compile(r"^\^[mf]-(tn?\d+)(?:e\w+)?$", re.MULTILINE)
_ENTRY = re.compile(
    r"^> \*\*\d\d:\d\d [^*\n]+\*\* \([^()\n]*\):(?P<text>.*(?:\n>.*)*)"
    r"(?:\n\n\^[mf]-(?P<key>tn?\d+)(?:e\w+)?$)?",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Imported:
    added: int
    edited: int


@dataclass(frozen=True)
class _Version:
    checksum: str
    edited: int  # as in `ExportedMessage`


@dataclass(frozen=True)
class _Message:
    key: str
    day: date
    entry: str
    text: str  # the part of the entry that follows its time and sender
    version: _Version
    as_edit: str  # the entry that follows the old one, if the owner may have changed that


def add(kit: Kit, chat: Chat) -> Imported:
    vault = unscreened(kit.notes)
    folder = _folder(vault, chat)
    notes = filter(None, map(vault.read, vault.walk(folder).files))
    keys = {note.path: (*_versions(note), *_BLOCK_ID.findall(note.text)) for note in notes}
    paths = {key: path for path in keys for key in keys[path]}
    by_note: dict[str, dict[str, _Message]] = defaultdict(dict)
    for exported in chat.messages:
        if message := _message(kit, exported):
            path = paths.setdefault(message.key, f"{folder}/{message.day}.md")
            by_note[path].setdefault(message.key, message)
    counts: dict[str, Imported] = {}

    def change(messages: Sequence[_Message], note: Note) -> str:
        text, counts[note.path] = _brought_up_to_date(note, messages)
        return text

    for path, messages in by_note.items():
        kit.writer.create(path, properties.compose({"agent_chat": chat.id}, ""), _JOB)
        kit.writer.edit(path, partial(change, list(messages.values())), _JOB)
    found = counts.values()
    return Imported(sum(one.added for one in found), sum(one.edited for one in found))


def links(chat: Chat) -> Iterator[Capture]:
    for exported in chat.messages:
        text = to_markdown(exported.text, True)
        yield from map(link_capture, links_in(text, indented_code=False))


def _message(kit: Kit, exported: ExportedMessage) -> _Message | None:
    if not (text := _text(exported)):
        return None
    key = f"t{exported.id}".replace("-", "n")
    wall = kit.owner_time.wall(kit.owner_time.moment(exported.time))
    label, sender = "telegram", _name(exported.sender)
    if exported.forwarded_from is not None:
        label += f", {say('chat.forwarded', kit.language)} {_name(exported.forwarded_from)}"
    mark = "m" if exported.by_owner and exported.forwarded_from is None else "f"
    entry = conversations.entry(wall, sender, label, text, mark, key)
    quoted = entry.partition("):")[2].rpartition("\n\n")[0]
    checksum = _checksum(quoted)
    label += f", {say('export.edited', kit.language)}"
    as_edit = conversations.entry(wall, sender, label, text, mark, f"{key}e{checksum}")
    return _Message(key, wall.date(), entry, quoted, _Version(checksum, exported.edited), as_edit)


def _brought_up_to_date(note: Note, messages: Sequence[_Message]) -> tuple[str, Imported]:
    """What the owner has edited stays, with the new text after it. What they deleted stays away."""
    versions = _versions(note)
    ends = {found[1]: found.end() for found in _BLOCK_ID.finditer(note.text)}
    entries = {(one["key"], _checksum(one["text"])): one for one in _ENTRY.finditer(note.text)}
    new: list[str] = []
    splices: list[tuple[int, int, str]] = []
    for message in messages:
        key, old, version = message.key, versions.get(message.key), message.version
        if old and (old.checksum == version.checksum or old.edited > version.edited):
            continue
        if not old and key not in ends:
            new.append(message.entry)
        elif key not in ends or (key, version.checksum) in entries:
            pass
        elif old and (untouched := entries.get((key, old.checksum))):
            splices.append((*untouched.span("text"), message.text))
        elif old or version.edited:
            splices.append((ends[key], ends[key], f"\n\n{message.as_edit}"))
        versions[key] = version
    text = _spliced(note.text, splices)
    if new:
        text = "\n\n".join([text.rstrip(), *new]) + "\n"
    if versions != _versions(note) and not note.problem:
        listed = (f"{key}:{one.checksum}:{one.edited}" for key, one in versions.items())
        text = properties.splice(text, {_VERSIONS: " ".join(v.removesuffix(":0") for v in listed)})
    return text, Imported(len(new), len(splices))


def _spliced(text: str, splices: Sequence[tuple[int, int, str]]) -> str:
    pieces, at = [], 0
    for start, end, new in sorted(splices):
        pieces += [text[at:start], new]
        at = end
    return "".join([*pieces, text[at:]])


def _versions(note: Note) -> dict[str, _Version]:
    listed = _VERSION.findall(note.get(_VERSIONS))
    return {key: _Version(checksum, int(edited or 0)) for key, checksum, edited in listed}


def _checksum(text: str) -> str:
    """Blind to white space, since an editor that trims the ends of lines has edited nothing."""
    return digest(*text.split())[:6]


def _folder(vault: Vault, chat: Chat) -> str:
    """The chat's folder, found by the id in its notes, since either may have been renamed."""
    paths = (path for path in vault.walk(IMPORTED).files if path.endswith(".md"))
    samples = {path.rpartition("/")[0]: path for path in paths}
    for folder, path in sorted(samples.items()):
        if (note := vault.read(path)) and note.get("agent_chat") == chat.id:
            return folder
    short = names.short_name(chat.name, 80, "Chat")
    return f"{IMPORTED}/{short} {chat.id}"


def _text(exported: ExportedMessage) -> str:
    """A message as inert Markdown, even the owner's, since it was not written for a vault."""
    attached = f"📎 {inert_line(exported.attached)}" if exported.attached else ""
    return "\n\n".join(filter(None, [to_markdown(exported.text, True), attached]))


def _name(name: str) -> str:
    return inert_line(re.sub(r"[*()]", "", name[:100])) or "?"
