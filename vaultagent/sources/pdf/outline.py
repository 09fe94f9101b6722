"""Decide which blocks are headings, and how deep each is."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from vaultagent.sources.pdf.blocks import NUMBERED, PdfBlock
from vaultagent.sources.pdf.lines import BodyText, Face
from vaultagent.sources.pdf.spelling import letters_of

ABSTRACT = re.compile(r"abstract|resumen|a b s t r a c t|r e s u m e n", re.IGNORECASE)
_USUAL_NAME = re.compile(
    rf"{ABSTRACT.pattern}|introduc(?:tion|ción)|conclusi(?:ons?|ón|ones)|referenc(?:es|ias)"
    r"|bibliogra(?:phy|fía)|acknowledge?ments?|agradecimientos|(?:table of )?contents|índice",
    re.IGNORECASE,
)
_CHAPTER = re.compile(r"(?:chapter|cap[íi]tulo|part|parte|appendix|apéndice|anexo) \w{1,4}", re.I)
_MOST_LINES, _MOST_CHARACTERS = 3, 170
_DEEPEST = 4


def mark_headings(
    blocks: Sequence[PdfBlock], body: BodyText, bookmarks: Collection[tuple[int, str]]
) -> list[PdfBlock]:
    """`bookmarks` holds the page and the `letters_of` each entry in the file's own outline."""
    blocks = [part for block in blocks for part in _without_run_in_heading(block, bookmarks)]
    likely = {block for block in blocks if _stands_out(block, body)}
    sure = {block for block in blocks if _is_named(block, bookmarks)}
    # A label in a figure may stand out as much, but no text follows it.
    leads_to_text = in_figure = False
    for block in reversed(blocks):
        in_figure = block.kind == "caption" or (in_figure and not _is_text(block, body))
        if in_figure and not _is_aligned(block):
            likely.discard(block)
        if block in likely and leads_to_text:
            sure.add(block)
            leads_to_text = bool(NUMBERED.match(block.text)) or _is_aligned(block)
        elif block not in sure:
            leads_to_text = _is_text(block, body)
    faces = Counter(block.face for block in sure)
    for block in blocks:
        is_like_others = faces[block.face] > 1 and body.is_larger(block.face)
        if block in sure or (block in likely and (is_like_others or NUMBERED.match(block.text))):
            block.kind = "heading"
    return _with_chapter_labels(blocks)


def is_usual_name(text: str) -> bool:
    return bool(_USUAL_NAME.fullmatch(text))


def is_section_name(text: str) -> bool:
    return bool(NUMBERED.match(text) or _USUAL_NAME.fullmatch(text) or _CHAPTER.match(text))


class _Rank(NamedTuple):
    depth: int  # by its number, or 0 if it has none
    weight: tuple[int, bool, bool]  # by its type: size, capitals and boldness

    def is_under(self, other: "_Rank") -> bool:
        if self.depth and other.depth and self.depth != other.depth:
            return self.depth > other.depth
        return self.weight < other.weight


def set_levels(blocks: Sequence[PdfBlock]) -> None:
    """A heading is under the nearest one before it that is larger or has a shorter number."""
    headings = [block for block in blocks if block.kind == "heading"]
    depths: dict[Face, int] = {}
    for heading in headings:
        if depth := _depth(heading.text):
            depths[heading.face] = min(depth, depths.get(heading.face, depth))
    levels: dict[_Rank, int] = {}  # where each rank was last seen
    above: list[_Rank] = []
    for heading in headings:
        face, text = heading.face, heading.text
        size = 0 if face.scanned else round(face.size)
        depth = _depth(text) or depths.get(face, 0)
        rank = _Rank(depth, (size, text.isupper() or bool(depth), face.bold))
        while above and not rank.is_under(above[-1]):
            above.pop()
        is_end_matter = is_usual_name(text) and not text.lower().startswith(("intro", "conclu"))
        if ABSTRACT.fullmatch(text) or (is_end_matter and not rank.depth and not face.bold):
            above.clear()
        elif rank.depth:  # so that one stray heading does not take in the sections after it
            del above[levels.get(rank, _DEEPEST) - 1 :]
        heading.level = min(len(above) + 1, _DEEPEST)
        if not is_end_matter:
            levels[rank] = heading.level
            above.append(rank)


def _depth(text: str) -> int:
    numbered = NUMBERED.match(text)
    if not numbered:
        return 0
    number = numbered["number"].rstrip(".")
    is_letter = number.isalpha() and number.strip("IVX")  # "A." comes under "II."
    return 2 if is_letter else number.count(".") + 1


def _without_run_in_heading(
    block: PdfBlock, bookmarks: Collection[tuple[int, str]]
) -> list[PdfBlock]:
    """A heading that starts its paragraph is known by its number, or by the file's outline."""
    text = block.lines[0].text
    numbered = NUMBERED.match(text)
    start = numbered.end() if numbered else 0
    end = text.find(". ", start)
    spellings = {(block.column.page, letters_of(name)) for name in (text[start:end], text[:end])}
    is_numbered = _depth(text) > 1 and text[0].isdecimal() and not block.lines[0].one_face
    is_known = is_numbered or any(one in bookmarks for one in spellings)
    if end < 0 or block.kind != "paragraph" or not is_known:
        return [block]
    return list(block.split_first_line(end, end + 2))


def _is_short(block: PdfBlock) -> bool:
    if block.kind not in ("paragraph", "item", "code") or len(block.lines) > _MOST_LINES:
        return False
    is_entry = block.lines[0].is_field or block.lines[-1].points_to_a_page
    return len(block.text) <= _MOST_CHARACTERS and not is_entry


def _is_named(block: PdfBlock, bookmarks: Collection[tuple[int, str]]) -> bool:
    if not _is_short(block):
        return False
    numbered = NUMBERED.match(block.text)
    name = block.text[numbered.end() :] if numbered else block.text
    if _USUAL_NAME.fullmatch(name.rstrip(".:")) and name[0].isupper() and block.space_above > 1.2:
        return True
    spellings = {(block.column.page, letters_of(text)) for text in (name, block.text)}
    return block.space_above > 1.1 and any(one in bookmarks for one in spellings)


def _stands_out(block: PdfBlock, body: BodyText) -> bool:
    if not _is_short(block) or block.kind == "code":
        return False
    text, face, first = block.text, block.face, block.lines[0]
    numbered = NUMBERED.match(text)
    name = text[numbered.end() :] if numbered else text
    if 2 * sum(map(str.isalpha, name)) < max(4, len(name)):
        return False
    if (face.mathematical or "=" in name) and not numbered:
        return False
    if (block.kind == "item" and not numbered) or text[-1] in ",;":
        return False
    if not re.search(r"\w\w", name) or len(first.pieces) > 2 or face.size < 0.85 * body.face.size:
        return False
    is_sentence = text[-1] == "." and len(name.split()) > 6
    is_plain = not all(line.one_face for line in block.lines)
    if body.is_larger(face):
        is_slight = face.size < 1.15 * body.face.size and not (face.bold or numbered)
        return not is_sentence and not (is_slight and (is_plain or len(name.split()) > 10))
    if face.bold and not body.face.bold and not is_plain:
        return not is_sentence and (block.space_above > 1.1 or bool(numbered))
    if text[-1] in ".:" or block.space_above < 1.25 or name[0].islower():
        return False
    if numbered and (face.italic or name.isupper() or "." in numbered["number"].rstrip(".")):
        return True
    if len(block.lines) > 1 or len(name.split()) > 9 or body.is_smaller(face):
        return False
    is_other_font = face.name != body.face.name and not (is_plain or face.italic)
    is_scanned = face.scanned and first.width < 0.8 * (block.column.right - block.column.left)
    return name.isupper() or is_other_font or (is_scanned and block.space_above > 1.5)


def _is_aligned(block: PdfBlock) -> bool:
    line, column = block.lines[0], block.column
    left, right = line.left - column.left, column.right - line.right
    return left < 2 * line.size or abs(left - right) < 2 * line.size


def _is_text(block: PdfBlock, body: BodyText) -> bool:
    if block.kind in ("caption", "aside"):
        return False
    if block.kind != "paragraph" or block.lines[0].is_field:
        return True
    is_full_size = block.face.size > 0.75 * body.face.size
    return is_full_size and (len(block.text) > 40 or block.text[-1] in ".:")


def _with_chapter_labels(blocks: Sequence[PdfBlock]) -> list[PdfBlock]:
    """Make one heading of "Chapter 2" and the name that is printed under it."""
    joined: list[PdfBlock] = []
    for block in blocks:
        last = joined[-1] if joined else None
        is_named = last and block.kind == "heading" and last.column.page == block.column.page
        if last and is_named and _CHAPTER.fullmatch(last.text) and not NUMBERED.match(block.text):
            block.lines[:0] = joined.pop().lines
        joined.append(block)
    return joined
