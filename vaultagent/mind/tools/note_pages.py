"""What `read_note` gives: an outline, a part of a note to cite from, or a page of its file."""

from collections.abc import Sequence

from vaultagent.mind.tools.tool import Refused
from vaultagent.mind.turn.reading import excerpt, parts
from vaultagent.mind.turn.reading.parts import ReadBlock
from vaultagent.mind.turn.turn import Turn
from vaultagent.vault import names
from vaultagent.vault.layout import RECORDS
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.stretches import unescaped
from vaultagent.vault.note import Note

_PAGE = 40_000  # characters
_MOST_HEADINGS = 200


def of_file(turn: Turn, note: Note, page: int) -> str:
    """The file's own characters, so that its pages joined are the file."""
    whole = unescaped(note.text) if names.is_within(note.path, RECORDS) else note.text
    pages = max(1, -(-len(whole) // _PAGE))
    _require(page, pages)
    part = whole[(page - 1) * _PAGE : page * _PAGE]
    turn.drew_on(note.path, part)
    text = f"{markdown.wikilink(note.path)}, page {page} of {pages}\n{part}"
    return excerpt.guarded(turn, note, text)


def outline(turn: Turn, note: Note) -> str:
    blocks = parts.blocks_of(note)
    listed = parts.outline(blocks)
    for deepest in range(5, 1, -1):
        if len(listed) > _MOST_HEADINGS:
            listed = [(one, size) for one, size in listed if len(one.headings) <= deepest]
    lines = [f"{'#' * one.level} {one.headings[-1]} ({size:,})" for one, size in listed]
    if more := lines[_MOST_HEADINGS:]:
        lines[_MOST_HEADINGS:] = [f"{len(more)} more are not listed."]
    turn.drew_on(note.path, "\n".join(lines))
    text = excerpt.guarded(turn, note, "\n".join([excerpt.heading_of(turn, note), *lines]))
    size = sum(len(one.text) for one in blocks)
    headings = "Its headings, with the characters under each" if lines else "It has no headings"
    return f"The note has {size:,} characters. {headings}:\n{text}"


def of_part(turn: Turn, note: Note, anchor: str, page: int) -> str:
    """A section or a block, or with no anchor the whole note."""
    is_plain = not anchor and not note.get("agent_kind") and len(note.text) <= _PAGE
    if is_plain:  # the owner may want its properties or its queries changed
        _require(page, 1)
        return turn.shown_note(note)
    blocks = parts.blocks_of(note)
    if anchor and not (blocks := parts.section(blocks, anchor)):
        raise Refused(f"That note has no such heading or block. {outline(turn, note)}")
    pages = _in_pages(blocks)
    _require(page, len(pages))
    text = excerpt.shown(turn, note, pages[page - 1], excerpt.heading_of(turn, note))
    if len(pages) == 1:
        return text
    return f"Cut: this is page {page} of {len(pages)}. Give `page` for another.\n{text}"


def _in_pages(blocks: Sequence[ReadBlock]) -> list[list[ReadBlock]]:
    pages: list[list[ReadBlock]] = [[]]
    room = _PAGE
    for block in blocks:
        if (size := len(block.text)) > room:
            pages.append([])
            room = _PAGE
        pages[-1].append(block)
        room -= size
    return pages


def _require(page: int, pages: int) -> None:
    if page > pages:
        raise Refused(f"The last page of that note is {pages}.")
