"""The blocks of a note that a link can point to, and where Obsidian wants each one's id."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from markdown_it.token import Token

from vaultagent.core.cache import digest
from vaultagent.vault.markup import markdown

# "end" is after the last word. "below" is on a line of its own, between blank lines.
Place = Literal["end", "below", "nowhere"]

_ID_AT_END = re.compile(r"(?:^|(?<=\s))\^([A-Za-z0-9-]{1,80})[ \t]*\Z")
_ID_ALONE = re.compile(r"\s*\^([A-Za-z0-9-]{1,80})\s*")
_ID_LENGTH, _LONG_ID_LENGTH = 6, 12
_MAY_BE_GIVEN = re.compile(r"\s\^[0-9a-f]{6}(?:[0-9a-f]{6})?$", re.MULTILINE)
_OPENING_WORDS = 8
_WHOLE = ("blockquote_open", "table_open", "fence", "code_block", "math_block")
_LISTS = ("bullet_list_open", "ordered_list_open")
_GENERATED = re.compile(r"%% (/?)vaultagent:")


@dataclass(frozen=True)
class NoteBlock:
    """A paragraph, a list item less its own list, or a whole quote, table, code or formula."""

    first_line: int  # counted from 1, and both ends are inside
    last_line: int
    text: str  # without its id
    heading: str  # the nearest above it, as it is typed
    id: str  # empty if it has none. The items of a list may share the list's
    place: Place  # for an id
    id_line: int  # the line that an id would follow


def blocks_of(body: str, first_line: int = 1) -> list[NoteBlock]:
    """`first_line` is the line of the file on which the body starts."""
    lines = body.split("\n")
    found: list[NoteBlock] = []
    heading, previous, generated = "", 0, False
    for tokens in _outermost(markdown.blocks(body)):
        start, end = _span(tokens[0], lines)
        text = "\n".join(lines[start:end])
        if tokens[0].type == "heading_open":
            heading, previous = tokens[1].content, len(found)
        elif tokens[0].type == "paragraph_open" and (alone := _ID_ALONE.fullmatch(text)):
            found[previous:] = [replace(one, id=one.id or alone[1]) for one in found[previous:]]
        else:
            previous, marks = len(found), _GENERATED.findall(text)
            for start, end, place, id_line in _parts(tokens, lines):
                own, block_id = _apart("\n".join(lines[start:end]), id_line - start)
                # An id would break the seal of a generated part, and be hidden by a comment.
                if generated or marks or own.count("%%") % 2:
                    place = "nowhere"
                span = (start + first_line, end + first_line - 1)
                found.append(NoteBlock(*span, own, heading, block_id, place, id_line + first_line))
            generated = not marks[-1] if marks else generated
    return found


def with_ids(text: str, ids: Mapping[NoteBlock, str], first_line: int = 1) -> str:
    """The text, which starts on `first_line` of its file, with an id added to these blocks."""
    lines = text.split("\n")
    for block, block_id in ids.items():
        at = block.id_line - first_line
        if block.place == "nowhere" or not 0 <= at < len(lines):
            continue
        if block.place == "end":
            lines[at] += f" ^{block_id}"
        else:
            gap = "\n" if "".join(lines[at + 1 : at + 2]).strip() else ""
            lines[at] += f"\n\n^{block_id}{gap}"
    return "\n".join(lines)


def id_for(block: NoteBlock, taken: Collection[str] = ()) -> str:
    """An id that follows from a block's words, and so can be known before it is written."""
    whole = digest(*block.text.split())
    return whole[: _LONG_ID_LENGTH if whole[:_ID_LENGTH] in taken else _ID_LENGTH]


def given_in(text: str) -> list[NoteBlock]:
    """The blocks whose id is one of `id_for`, and so is no edit of the owner's."""
    blocks = blocks_of(text) if _MAY_BE_GIVEN.search(text) else []
    return [
        one
        for one in blocks
        if one.id and one.id in (id_for(one), id_for(one, [one.id[:_ID_LENGTH]]))
    ]


def without_given(text: str) -> str:
    """The text as it was before any of its blocks was cited."""
    lines, gone = text.split("\n"), set[int]()
    for block in given_in(text):
        at, mark = block.id_line - 1, f"^{block.id}"
        lines[at] = lines[at].removesuffix(f" {mark}")
        if lines[at + 1 : at + 3] == ["", mark]:
            gone |= {at + 1, at + 2}
    return "\n".join(line for at, line in enumerate(lines) if at not in gone)


def with_given_again(text: str, before: str) -> str:
    """A later form of the text `before` gets its ids back, so that links to them hold.

    An id goes to the block with the same opening, since a paragraph that was cut may be whole now.
    """
    given = given_in(before)
    blocks = blocks_of(text) if given else []
    present = {block.id for block in blocks}
    # Of two that are alike the later is taken, as a summary above may repeat the text.
    free = [one for one in blocks if not one.id]
    same, alike = {one.text: one for one in free}, {_opening(one): one for one in free}
    ids: dict[NoteBlock, str] = {}
    for old in sorted(given, key=lambda one: one.text not in same):
        if old.id not in present and (new := same.get(old.text) or alike.get(_opening(old))):
            ids.setdefault(new, old.id)
    return with_ids(text, ids)


def _opening(block: NoteBlock) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", block.text[:300])[:_OPENING_WORDS])


def _outermost(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """The tokens of each block that stands in no other."""
    start = depth = 0
    for at, token in enumerate(tokens):
        depth += token.nesting
        if not depth:
            if tokens[start].map and tokens[start].type != "hr":
                yield tokens[start : at + 1]
            start = at + 1


def _span(token: Token, lines: Sequence[str]) -> tuple[int, int]:
    start, end = token.map or (0, 0)
    while end > start + 1 and not lines[end - 1].strip():
        end -= 1
    return start, end


def _parts(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[tuple[int, int, Place, int]]:
    """The start and end of each block in an outermost one, and the place and line for its id."""
    opening = tokens[0]
    if opening.type in _LISTS:
        yield from _items(tokens, lines)
        return
    start, end = _span(opening, lines)
    last = lines[end - 1].strip()
    place: Place = "nowhere"  # as for a footnote
    if opening.type == "paragraph_open":
        place = "below" if last.endswith("$$") else "end"
    elif opening.type == "fence":
        is_closed = end > start + 1 and last.startswith(opening.markup) and len(set(last)) == 1
        place = "below" if is_closed else "nowhere"
    elif opening.type in _WHOLE:
        place = "below"
    yield start, end, place, end - 1


def _items(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[tuple[int, int, Place, int]]:
    """An item's id ends its first paragraph. What follows a list inside it can have none."""
    part: tuple[int, int, Place, int] | None = None
    inside = 0  # how deep in a paragraph, a quote or a table of an item
    for before, token in pairwise(tokens):
        if token.type in ("list_item_open", "list_item_close") and part and not inside:
            yield part
            part = None
        if inside:
            inside += token.nesting
        elif token.type == "paragraph_open" or token.type in _WHOLE:
            start, end = _span(token, lines)
            inside = max(0, token.nesting)
            if part:
                part = (part[0], end, part[2], part[3])
            else:
                opens = before.type in ("list_item_open", "heading_close")
                ends_in_math = lines[end - 1].rstrip().endswith("$$")
                leads = opens and token.type == "paragraph_open" and not ends_in_math
                part = (start, end, "end" if leads else "nowhere", end - 1)


def _apart(text: str, id_line: int) -> tuple[str, str]:
    """A block's text without its id, and that id."""
    if "^" not in text:
        return text, ""
    lines = text.split("\n")
    for at in (id_line, len(lines) - 1):
        if found := _ID_AT_END.search(lines[at], max(0, len(lines[at]) - 200)):
            lines[at] = lines[at][: found.start()].rstrip()
            return "\n".join(lines).rstrip(), found[1]
    return text, ""
