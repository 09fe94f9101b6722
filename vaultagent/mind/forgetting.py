"""`forget`: find a memory in all of the agent's own notes, and take it out of them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from vaultagent.core.errors import Failure
from vaultagent.mind import episodes
from vaultagent.mind.turn import Kit
from vaultagent.psyche.appraisal import plain
from vaultagent.vault import files, names, properties
from vaultagent.vault.files import EPISODE_TAG, Note

SHORTEST = 3  # letters

_QUOTED_WORDS = 12  # as many as a digest quotes
_BY_LINE = ("Agent/Memory", files.ARCHIVE, files.KNOWLEDGE, files.JOURNAL, files.LOG, files.REPORTS)
_WHOLE = (files.OUTBOX, files.PROPOSALS, files.INTENTIONS, files.WORK)
_SAID = re.compile(r"^> \*\*\d\d:\d\d .*(?:\n>.*)*\n\n\^[a-z]-\w+$", re.MULTILINE)
_ID = re.compile(r"\^([a-z]-\w+)$")


@dataclass(frozen=True)
class Trace:
    path: str
    text: str  # a line, or an entry of a conversation
    whole: bool = False  # the note goes with it


def traces(kit: Kit, wanted: str) -> list[Trace]:
    """`wanted` is some words, or a block's id. With an episode go its exchange and its lessons."""
    pieces = list(_pieces(kit))
    by_id = re.fullmatch(r"(?:.*#)?\^?([a-z]-[0-9a-z]{8,})\]{0,2}", wanted.strip())
    phrases = [] if by_id else [plain(wanted)]
    chosen = [p for p in pieces if (_id(p) == by_id[1] if by_id else _holds(p.text, phrases))]
    ids = set(filter(None, map(_id, chosen)))
    kept = (
        one
        for p in chosen
        if "/Episodes/" in p.path
        for one in episodes.of(Note(p.path, p.text.encode()))
    )
    openings = (plain(one.text).split()[:_QUOTED_WORDS] for one in kept)
    phrases += [" ".join(words) for words in openings if len(words) > 2]
    # An exchange and its episode have the same key, of which the episode has ten letters.
    keys = {one[2:12] for one in ids if len(one) >= 12}
    return [
        piece
        for piece in pieces
        if piece in chosen
        or _holds(piece.text, phrases)
        or _id(piece)[2:12] in keys
        or (not ids.isdisjoint(re.findall(r"#\^([\w-]+)", piece.text)))
    ]


def elsewhere(kit: Kit, wanted: str) -> list[str]:
    """The agent's other notes that have the words. They are as much the owner's, so they stay."""
    folders = (files.AGENDA, files.IDENTITY, files.NOTES, files.SEEDS, files.TASKS)
    return [note.path for note in _notes(kit, *folders) if _holds(note.text, [plain(wanted)])]


def remove(kit: Kit, found: list[Trace], wanted: str) -> None:
    """The journal is scrubbed last, so that it loses its record of this removal too."""
    phrases = [plain(wanted), *(_words(trace.text) for trace in found if not trace.whole)]
    with kit.writer.turn():
        for path in dict.fromkeys(trace.path for trace in found):
            own = [trace for trace in found if trace.path == path]
            kit.writer.edit(path, partial(_without, own), "forget")
            if (note := kit.vault.read(path)) and (own[0].whole or not note.text.strip()):
                kit.writer.delete(note, "forget")
        touched, usable = (
            {trace.path for trace in found},
            [one for one in phrases if len(one) >= SHORTEST],
        )
        kit.writer.journal.scrub(
            lambda path, text: path in touched or _holds(f"{path} {text}", usable)
        )


def _without(found: list[Trace], note: Note) -> str:
    body = note.body
    for trace in found:
        body = re.sub(rf"(?m)^{re.escape(trace.text)}(?:\n\n?|\Z)", "", body)
    return properties.with_body(note.text, body)


def _pieces(kit: Kit) -> Iterator[Trace]:
    for note in _notes(kit, *_WHOLE):
        yield Trace(note.path, note.body.strip(), whole=True)
    for note in _notes(kit, files.CONVERSATIONS):
        yield from (Trace(note.path, entry) for entry in _SAID.findall(note.body))
    for note in filter(None, [*_notes(kit, *_BY_LINE), kit.vault.read(files.SAID)]):
        if not names.within(note.path, files.CURSOR):
            lines = (line for line in note.body.split("\n") if line.strip() and line[:2] != "%%")
            yield from (Trace(note.path, line) for line in lines)


def _notes(kit: Kit, *folders: str) -> Iterator[Note]:
    for path in sorted(path for folder in folders for path in kit.vault.walk(folder).files):
        with suppress(Failure):
            if path.endswith(".md") and (note := kit.vault.read(path)):
                yield note


def _id(piece: Trace) -> str:
    found = _ID.search(piece.text)
    return found[1] if found else ""


def _words(text: str) -> str:
    """What it says, without the time, the speaker and the marks around that."""
    return plain(
        re.sub(
            r"\A(?:> \*\*.*?\):|- \d\d:\d\d)| \*\([^()]*\)\*|\^[\w-]+\Z",
            "",
            EPISODE_TAG.sub("", text),
        )
    )


def _holds(text: str, phrases: list[str]) -> bool:
    words = f" {plain(re.sub(r'%%.*?%%', '', text))} "
    return any(f" {phrase} " in words for phrase in phrases)
