"""What the index records of one note or canvas."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, lru_cache
from itertools import groupby, islice, pairwise
from pathlib import PurePosixPath

from vaultagent.core.cache import digest
from vaultagent.core.source_kinds import SOURCE_KINDS
from vaultagent.core.wording import Language, phrasings
from vaultagent.search import passages
from vaultagent.search.passages import Passage
from vaultagent.search.roles import Role, role_of
from vaultagent.search.stock_text import is_stock
from vaultagent.search.ties import Ties
from vaultagent.text import dates, stems
from vaultagent.text.words import folded_words, function_words, language_in
from vaultagent.vault import names
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.layout import AGENT, CONVERSATIONS
from vaultagent.vault.markup import links, properties
from vaultagent.vault.note import BLOCK_MARK, EPISODE_TAG, OUTSIDE_MARKS, Note

KINDS = ("note", "canvas", "conversation", *SOURCE_KINDS)

_CARD_TEXT = re.compile(r'"(?:text|label)"\s*:\s*("(?:[^"\\]|\\.)*+")')
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_LABEL = re.compile(r"\*.*\*|\[\[.*\]\]|> \[!.*")
_DATE_KEYS = ("date", "fecha", "created", "published")
_UNREAD_KEYS = ("cssclasses", "cssclass", "publish", *_DATE_KEYS)
_HEADING_CHARACTERS = 80
_SITE = re.compile(r"https?://(?:www\.)?([^/\s:?#]{1,100})\.\w+(?:[/:?#]|$)")
_FIRST_FACTS = ("author", "authors", "autor", "autores", "aliases", "tags", "source", "site", "url")
_NO_FACTS = ("title", "description", "cover", "image")
_FACT_WORDS = 24
_MOST_ALIASES = 50
_SHORT_VALUE_WORDS = 6
_NOT_EMBEDDED = ("references", "help")


@dataclass(frozen=True)
class Row:
    passage: Passage
    day: date
    meaning: str  # what is embedded; empty for a note that has only a name
    body: str  # stems
    context: str  # stems of the title, the headings and, for prose, the short properties
    outside: bool = False
    role: Role = "prose"
    highlighted: bool = False  # the owner has marked some of its paragraph

    @property
    def key(self) -> str | None:
        """The key of the row's vector. It holds no path or line, so a move keeps the vector."""
        return digest(self.meaning) if self.meaning and self.role not in _NOT_EMBEDDED else None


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
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class _About:
    """What the rows of one note share."""

    kind: str
    is_agents: bool  # one of the agent's own notes
    outside: bool
    day: date
    language: Language | None
    naming: Sequence[str]  # stems
    facts: Sequence[str]  # stems


def entry_of(note: Note, stamp: Stamp) -> IndexEntry:
    name = PurePosixPath(note.path).stem
    kind = _kind(note)
    found = list(_of_canvas(note.text) if kind == "canvas" else _of_note(note, kind))
    title = note.get("title")[:200] or name
    aliases = tuple(properties.texts_of(note.properties.get("aliases"))[:_MOST_ALIASES])
    also = aliases[:5]
    naming = stems.stems(list(dict.fromkeys(folded_words(" ".join([name, title, *also])))), None)
    language = language_in(folded_words(note.body[:3000]))
    day = _day(note, found) or date.fromtimestamp(max(0, stamp.mtime_ns) / 1e9)
    is_agents = names.within(note.path, AGENT) and kind not in SOURCE_KINDS
    about = _About(kind, is_agents, note.is_outside, day, language, naming, _facts(note))
    paragraphs = (list(pieces) for _, pieces in groupby(found, lambda one: one.unit))
    rows = [row for paragraph in paragraphs for row in _rows(paragraph, about)]
    rows = rows or [
        Row(Passage(name, 1, 1), day, "", " ".join(naming), "", about.outside, "heading")
    ]
    if not about.outside and note.holds_outside_text:
        origins = zip(rows, _origins(note, rows), strict=True)
        rows = [replace(row, outside=is_outside) for row, is_outside in origins]
    tags = _tags(note, found)
    return IndexEntry(note.path, stamp, title, kind, tags, tuple(rows), aliases=aliases)


def _origins(note: Note, rows: Sequence[Row]) -> list[bool]:
    """For each row of one of the agent's records, whether it is outside text. The next id tells."""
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
    return not passage.headings and bool(_LABEL.fullmatch(passage.unmarked))


def _listed_properties(note: Note, kind: str) -> str:
    unread = ("description",) if kind in SOURCE_KINDS else ()
    values = {key: note.get(key) for key in note.properties if _is_read(key)}
    return "\n".join(
        f"{key}: {' '.join(value.split())}"
        for key, value in values.items()
        if key not in unread and value not in ("", "True", "False")
    )


def _is_read(key: str) -> bool:
    return key not in _UNREAD_KEYS and not key.startswith("agent_")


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


def _rows(paragraph: Sequence[Passage], about: _About) -> Iterator[Row]:
    """A row for each piece of one paragraph. The paragraph as a whole decides their role."""
    first = paragraph[0]
    in_source = about.kind in SOURCE_KINDS
    role = _role(paragraph, about)
    may_be_marked = not (first.code or about.is_agents or role == "properties")
    highlighted = may_be_marked and passages.is_marked(" ".join(one.text for one in paragraph))
    days = () if in_source else map(dates.day_in, reversed(first.headings))
    day = next(filter(None, days), about.day)
    standard = _section_names() if in_source else ()
    for passage in paragraph:
        words = passages.searchable(passage.unmarked)
        if not (found := folded_words(words)):
            continue
        headings = [one for one in passage.headings if one not in standard and one != words]
        above = _heading_stems(" ".join(headings))
        lead = f"{headings[-1][:_HEADING_CHARACTERS]}\n" if headings else ""
        body = " ".join(stems.stems(found, language_in(found) or about.language))
        context = [*about.naming, *above, *(about.facts if role == "prose" else ())]
        yield Row(
            passage,
            day,
            lead + words,
            body,
            " ".join(dict.fromkeys(context)),
            outside=about.outside,
            role=role,
            highlighted=highlighted,
        )


@lru_cache(maxsize=64)
def _heading_stems(headings: str) -> tuple[str, ...]:
    return tuple(stems.stems(folded_words(headings), None))


def _role(paragraph: Sequence[Passage], about: _About) -> Role:
    first = paragraph[0]
    if first.unit < 0:
        return "properties"
    if first.bare_heading:
        return "heading"
    text = first.unmarked + "".join(
        (" " if one.line_start == before.line_end else "\n") + one.unmarked
        for before, one in pairwise(paragraph)
    )
    if about.is_agents and is_stock(text):
        return "help"
    return "prose" if first.code else role_of(text, first.headings, about.kind in SOURCE_KINDS)


def _facts(note: Note) -> list[str]:
    """Stems of the short values among a note's properties, with its authors and tags first."""
    keys = [key for key in note.properties if _is_read(key) and key.lower() not in _NO_FACTS]
    keys.sort(key=lambda key: key.lower() not in _FIRST_FACTS)
    values = (one for key in keys for one in properties.texts_of(note.properties[key]))
    words = (word for value in islice(values, _FACT_WORDS * 4) for word in _fact_words(value))
    return stems.stems(list(dict.fromkeys(words))[:_FACT_WORDS], None)


def _fact_words(value: str) -> list[str]:
    """Of an address only the site's name counts, and of a long value nothing."""
    if site := _SITE.match(value):
        return folded_words(site[1])
    if len(value) > 300 or value in ("True", "False"):
        return []
    words = folded_words(passages.without_markup(value))
    if len(words) > _SHORT_VALUE_WORDS:
        return []
    common = function_words("en") | function_words("es")
    return [word for word in words if not word[0].isdigit() and word not in common]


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
