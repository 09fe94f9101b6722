"""A plain text file from the web, such as a README, a licence, an RFC or a mailing list's post."""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

from vaultagent.core.progress import Report
from vaultagent.sources.document import Document, Page
from vaultagent.sources.format import Format, Origin
from vaultagent.text.encoding import decode_source
from vaultagent.vault.markup import markdown

_TITLE_CHARACTERS = 100
_NARROWEST_WRAP = 50  # characters; shorter lines were broken on purpose
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}m")  # a terminal's, as in a build's log
_RULE = re.compile(r"\s*([-=~*_#^+])\1{2,}\s*")
_HASHES = re.compile(r"(#{1,6}) +(\S.*)")
_ITEM = re.compile(r"\s*(?:[-*•+]|(\d{1,3})[.)])\s+(?=\S)")
_COLUMNS = re.compile(r"[^\s.!?:] {2,}\S|\S {3,}\S|\S\t+\S|\|.*\||[+|][-=]{2}|[─-╿]")
_CODE = re.compile(r"[{};]$|^\s*(?:\$|>>>) ")
_NAMED_TITLE = re.compile(r"^(?:title|subject|t[ií]tulo|asunto): +(\S.*)", re.I | re.MULTILINE)

Lines = list[str]


def read(report: Report, file: Path, origin: Origin) -> Document | Page:
    lines = _COLOUR.sub("", decode_source(file.read_bytes(), origin.content_type)).splitlines()
    blocks = list(_blocks([line.rstrip() for line in lines]))
    if not blocks:
        return Page()
    title = _title_in(blocks[0]) if len(blocks) > 1 else ""
    if title:
        blocks = blocks[1:]
    elif named := _NAMED_TITLE.search("\n".join(lines[:15])):
        title = named[1]
    margin = min(_indent(line) for block in blocks for line in block)
    return Document("article", title=title.strip(), content="\n\n".join(_written(blocks, margin)))


def _blocks(lines: Lines) -> Iterator[Lines]:
    """The runs of lines between blank ones. A heading is a run of its own."""
    for is_text, run in groupby(lines, bool):
        block = list(run)
        if not is_text:
            continue
        head = next((size for size in (3, 2) if _heading_in(block[:size])), 0)
        yield from filter(None, (block[:head], block[head:]))


def _heading_in(block: Lines) -> tuple[int, str] | None:
    """The level and the words of a block that is a line with a rule under it, or after "#"."""
    if len(block) == 1 and (marked := _HASHES.fullmatch(block[0])):
        return len(marked[1]), marked[2]
    if len(block) == 3 and _RULE.fullmatch(block[0]):
        block = block[1:]
    if len(block) != 2 or not _RULE.fullmatch(block[1]) or _RULE.fullmatch(block[0]):
        return None
    if _COLUMNS.search(block[0]):  # the head of a table
        return None
    return (1 if "=" in block[1] else 2), block[0].strip()


def _title_in(block: Lines) -> str:
    if heading := _heading_in(block):
        return heading[1]
    line = block[0].strip()
    is_short = len(block) == 1 and len(line) <= _TITLE_CHARACTERS
    is_phrase = line[0].isalnum() and not line.endswith(tuple(".,:;")) and not _COLUMNS.search(line)
    named = _NAMED_TITLE.match(line)
    return (named[1] if named else line) if is_short and is_phrase else ""


def _written(blocks: list[Lines], margin: int) -> Iterator[str]:
    for laid_out, run in groupby(blocks, lambda block: _is_laid_out(block, margin)):
        if laid_out:
            yield markdown.fence(textwrap.dedent("\n\n".join(map("\n".join, run))))
        else:
            yield from map(_prose, run)


def _is_laid_out(block: Lines, margin: int) -> bool:
    """Whether the spaces in a block carry meaning, as in a table, a drawing or code."""
    if _heading_in(block):
        return False
    is_list = bool(_ITEM.match(block[0]))
    bare = [_ITEM.sub("", line, 1) if _ITEM.match(line) else line for line in block]
    marked = sum(bool(_COLUMNS.search(line) or _CODE.search(line)) for line in bare)
    if marked > 1 and marked * 2 >= len(block):
        return True
    is_indented = all(_indent(line) >= margin + 4 for line in block)
    is_wrapped = len(block) > 1 and all(len(line.split()) > 7 for line in block[:-1])
    return is_indented and not is_list and not is_wrapped


def _prose(block: Lines) -> str:
    if heading := _heading_in(block):
        return f"{'#' * min(6, max(2, heading[0]))} {markdown.literal(heading[1])}"
    width = max(_NARROWEST_WRAP, *map(len, block))
    lines = [[block[0]]]
    for before, line in pairwise(block):
        # A line was wrapped if the next word would hardly have fitted on it.
        was_wrapped = len(before) + len(line.split()[0]) >= width * 0.85
        is_own_line = _ITEM.match(line) or re.match(r"\s*(>|[A-Z][\w-]*: )", line)
        if was_wrapped and not is_own_line:
            lines[-1].append(line)
        else:
            lines.append([line])
    return "\n".join(_line(" ".join(parts)) for parts in lines)


def _line(text: str) -> str:
    if item := _ITEM.match(text):
        return (f"{item[1]}. " if item[1] else "- ") + markdown.literal(text[item.end() :])
    return markdown.literal(text)


def _indent(line: str) -> int:
    spaced = line.expandtabs()
    return len(spaced) - len(spaced.lstrip())


# No suffix: a dropped text file is a note, whose links and words are looked at first.
FORMAT = Format(
    read,
    guess=lambda clues: clues.media_type in ("text/plain", "") and b"\0" not in clues.head,
    runs_in="warm child",
)
