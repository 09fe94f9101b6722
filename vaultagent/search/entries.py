"""What the index records of one note or canvas."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from pathlib import PurePosixPath
from typing import Literal

from vaultagent.core.cache import digest
from vaultagent.core.source_kinds import SOURCE_KINDS
from vaultagent.core.wording import Language, phrasings
from vaultagent.search import passages
from vaultagent.search.passages import Passage
from vaultagent.search.ties import Ties
from vaultagent.text import dates, stems
from vaultagent.text.words import folded_words, language_in
from vaultagent.vault import names
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.layout import CONVERSATIONS
from vaultagent.vault.markup import links, properties
from vaultagent.vault.note import BLOCK_MARK, EPISODE_TAG, OUTSIDE_MARKS, Note

KINDS = ("note", "canvas", "conversation", *SOURCE_KINDS)

# What a passage is. Only prose is evidence, and the rest is found when it is asked for by name.
Role = Literal["prose", "properties", "heading", "references", "links", "help"]

_CARD_TEXT = re.compile(r'"(?:text|label)"\s*:\s*("(?:[^"\\]|\\.)*+")')
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_DATE_KEYS = ("date", "fecha", "created", "published")
_UNREAD_KEYS = ("cssclasses", "cssclass", "publish", *_DATE_KEYS)
_HEADING_CHARACTERS = 80


@dataclass(frozen=True)
class Row:
    passage: Passage
    day: date
    meaning: str  # what is embedded; empty for a note that has only a name
    body: str  # stems
    context: str  # stems of the title and the headings
    outside: bool = False
    role: Role = "prose"
    highlighted: bool = False  # the owner has marked some of its paragraph

    @property
    def key(self) -> str | None:
        """The key of the row's vector. It holds no path or line, so a move keeps the vector."""
        return digest(self.meaning) if self.meaning else None


@dataclass(frozen=True)
class IndexEntry:
    path: str
    stamp: Stamp
    title: str
    kind: str
    tags: tuple[str, ...]
    rows: tuple[Row, ...]
    private: bool = False
    ties: Ties = field(default_factory=Ties)


def entry_of(note: Note, stamp: Stamp) -> IndexEntry:
    name = PurePosixPath(note.path).stem
    kind = _kind(note)
    found = list(_of_canvas(note.text) if kind == "canvas" else _of_note(note, kind))
    title = note.get("title")[:200] or name
    also = properties.texts_of(note.properties.get("aliases"))[:5]
    naming = stems.stems(list(dict.fromkeys(folded_words(" ".join([name, title, *also])))), None)
    language = language_in(folded_words(note.body[:3000]))
    day = _day(note, found) or date.fromtimestamp(max(0, stamp.mtime_ns) / 1e9)
    rows = [row for one in found if (row := _row(one, day, naming, language, kind))]
    rows = rows or [Row(Passage(name, 1, 1), day, "", " ".join(naming), "")]
    origins = zip(rows, _origins(note, rows), strict=True)
    rows = [replace(row, outside=is_outside) for row, is_outside in origins]
    return IndexEntry(note.path, stamp, title, kind, _tags(note, found), tuple(rows))


def _origins(note: Note, rows: Sequence[Row]) -> list[bool]:
    """For each row, whether it is outside text. In the agent's records, the next id tells."""
    if note.is_outside or not note.holds_outside_text:
        return [note.is_outside] * len(rows)
    lines = enumerate(note.text.split("\n"), 1)
    marks = [(number, found[1]) for number, line in lines if (found := BLOCK_MARK.search(line))]
    places = (bisect_left(marks, (row.passage.line_end, "")) for row in rows)
    return [at < len(marks) and marks[at][1] in OUTSIDE_MARKS for at in places]


def _kind(note: Note) -> str:
    if note.path.lower().endswith(".canvas"):
        return "canvas"
    if names.within(note.path, CONVERSATIONS):
        return "conversation"
    return note.get("agent_kind") if note.get("agent_kind") in SOURCE_KINDS else "note"


def _of_note(note: Note, kind: str) -> Iterator[Passage]:
    head = note.text[: len(note.text) - len(note.body)]
    first_line = head.count("\n") + 1
    if listed := _listed_properties(note, kind):
        for piece in passages.pieces(Passage(listed, 0, 0, unit=-1)):
            yield replace(piece, line_start=2, line_end=max(2, head.rstrip().count("\n")))
    related = _section_names("related")
    for passage in passages.cut(EPISODE_TAG.sub("", note.body), first_line):
        # Links to other notes would make a source turn up for whatever those are about.
        if kind in SOURCE_KINDS and (related & set(passage.headings) or _is_label(passage)):
            continue
        if not (passage.code and "excalidraw-plugin" in note.properties):
            yield passage


def _is_label(passage: Passage) -> bool:
    """What the agent puts above a source's first section: a remark, or links to its files."""
    return not passage.headings and bool(re.fullmatch(r"\*.*\*|\[\[.*\]\]|> \[!.*", passage.text))


def _listed_properties(note: Note, kind: str) -> str:
    unread = (*_UNREAD_KEYS, *(("description",) if kind in SOURCE_KINDS else ()))
    values = {key: note.get(key) for key in note.properties if not key.startswith("agent_")}
    return "\n".join(
        f"{key}: {' '.join(value.split())}"
        for key, value in values.items()
        if key not in unread and value not in ("", "True", "False")
    )


def _of_canvas(text: str) -> Iterator[Passage]:
    """Cards are found in the text itself, which gives their lines and survives a broken file."""
    line, at, units = 1, 0, 0
    for card in _CARD_TEXT.finditer(text):
        line, at = line + text.count("\n", at, card.start()), card.start()
        with suppress(ValueError):
            words = json.loads(card[1], strict=False).encode(errors="replace").decode()
            found = passages.cut(words)
            for one in found:
                yield replace(one, line_start=line, line_end=line, unit=units + one.unit)
            units += found[-1].unit + 1 if found else 0


def _row(
    passage: Passage, day: date, naming: Sequence[str], language: Language | None, kind: str
) -> Row | None:
    words = passages.searchable(passage.text)
    if not (found := folded_words(words)):
        return None
    standard = _section_names() if kind in SOURCE_KINDS else ()
    headings = [one for one in passage.headings if one not in standard and one != words]
    own_day = next(filter(None, map(dates.day_in, reversed(passage.headings))), None)
    above = stems.stems(folded_words(" ".join(headings)), None)
    lead = f"{headings[-1][:_HEADING_CHARACTERS]}\n" if headings else ""
    day = own_day if own_day and kind not in SOURCE_KINDS else day
    body = " ".join(stems.stems(found, language_in(found) or language))
    return Row(passage, day, lead + words, body, " ".join(dict.fromkeys([*naming, *above])))


@cache
def _section_names(name: str = "") -> set[str]:
    return set(phrasings(f"heading.{name}"))


def _day(note: Note, found: Sequence[Passage]) -> date | None:
    stated = [note.get(key) for key in _DATE_KEYS]
    opening = [one.text for one in found[:2] if one.unit == 0 and len(one.text) < 60]
    places = [*stated[:2], note.path, *stated[2:], *opening]
    return next(filter(None, map(dates.day_in, places)), None)


def _tags(note: Note, found: Sequence[Passage]) -> tuple[str, ...]:
    prose = (one.text for one in found if not one.code and one.unit >= 0 and "#" in one.text)
    return links.tags_in(note.get("tags"), (_CODE_SPAN.sub(" ", text) for text in prose))
