"""The kept blocks of a page, as Markdown."""

import re
from collections.abc import Sequence
from itertools import groupby

from vaultagent.sources.html.blocks import Block, Code, Image, Leaf, Line, Style
from vaultagent.vault.markup import markdown

_WIDEST_SPAN = 50


def to_markdown(root: Block) -> str:
    return "\n\n".join(_inside(root))


def _inside(block: Block) -> list[str]:
    parts: list[str] = []
    previous: Block | Leaf | None = None
    for child in block.children:
        if isinstance(child, Block):
            parts += _block(child)
        elif child.kept and (text := _leaf(child)):
            if isinstance(child, Line) and child.continues and isinstance(previous, Line):
                text = f"{parts.pop()}\n{text}"
            parts.append(text)
        else:
            continue
        previous = child
    return parts


def _block(block: Block) -> list[str]:
    if block.tag == "table" and block.is_data_table:
        return _table(block)
    if block.tag in ("ul", "ol"):
        return _list(block)
    if re.fullmatch("h[1-6]", block.tag):
        lines = [leaf for leaf in block.leaves() if leaf.kept and isinstance(leaf, Line)]
        title = " ".join(_inline(line.spans, emphasis=False) for line in lines)
        return [f"{'#' * int(block.tag[1])} {title}"] if title else []
    parts = _inside(block)
    return [markdown.quoted("\n\n".join(parts))] if parts and block.tag == "blockquote" else parts


def _leaf(leaf: Leaf) -> str:
    if isinstance(leaf, Line):
        return markdown.guard_line_starts(_inline(leaf.spans))
    if isinstance(leaf, Code):
        return markdown.fence(leaf.text, leaf.language) if leaf.text.strip() else ""
    return "!" + markdown.link("", leaf.url) if isinstance(leaf, Image) else ""


def _list(block: Block) -> list[str]:
    items: list[list[str]] = []
    for child in block.children:
        if isinstance(child, Leaf):
            items.append([_leaf(child)] if child.kept else [])
        elif child.tag in ("ul", "ol") and items:  # a sublist beside its item, not inside it
            items[-1] += _block(child)
        else:
            items.append(_block(child))
    texts = [text for parts in items if (text := markdown.item(parts))]
    start = _number(block.element.get("start"), 999_999) if block.tag == "ol" else None
    return [markdown.listing(texts, start)] if texts else []


def _table(block: Block) -> list[str]:
    if not any(leaf.kept for leaf in block.leaves()):
        return []
    captions: list[str] = []
    rows: list[list[str]] = []
    covered: dict[int, int] = {}  # column: the last row that a cell from above spans
    for child in block.children:
        if isinstance(child, Block) and child.tag == "tr":
            rows.append(_row(child, len(rows), covered))
        elif isinstance(child, Block):
            captions += _block(child)
    rows = [row for row in rows if any(row)]
    return [*captions, markdown.table(rows)] if rows else captions


def _row(block: Block, number: int, covered: dict[int, int]) -> list[str]:
    row: list[str] = []
    for cell in block.children:
        if not isinstance(cell, Block):
            continue
        while covered.get(len(row), -1) >= number:
            row.append("")
        width = max(1, _number(cell.element.get("colspan"), _WIDEST_SPAN))
        last_row = number + _number(cell.element.get("rowspan"), 10_000) - 1
        covered |= dict.fromkeys(range(len(row), len(row) + width), last_row)
        row += ["<br>".join(filter(None, map(_in_cell, cell.leaves()))), *[""] * (width - 1)]
    return row


def _in_cell(leaf: Leaf) -> str:
    """A Markdown cell is one line, so lists and code are spelled out with breaks."""
    if isinstance(leaf, Code):
        lines = filter(str.strip, leaf.text.split("\n"))
        return "<br>".join(markdown.code_span(line.strip()) for line in lines)
    if not isinstance(leaf, Line):
        return _leaf(leaf)
    item = next((block for block in leaf.parent.lineage() if block.tag in ("li", "tr")), None)
    opens_item = item is not None and item.tag == "li" and next(item.leaves()) is leaf
    return ("• " if opens_item else "") + _inline(leaf.spans)


def _inline(spans: Sequence[tuple[str, Style]], emphasis: bool = True) -> str:
    runs = [
        (marks, _linked(list(group)))
        for marks, group in groupby(spans, lambda span: span[1].emphasis if emphasis else "")
    ]
    line = ""
    for at, (marks, text) in enumerate(runs):
        before, core, after = _trimmed(text)
        following = after + (runs[at + 1][1] if at + 1 < len(runs) else "")
        # Markdown cannot mark part of a word reliably.
        apart = not re.search(r"[\w*~\\]$", (line + before)[-1:]) and not following[:1].isalnum()
        line += f"{before}{marks}{core}{marks}{after}" if apart and core else text
    return " ".join(line.split())


def _linked(spans: Sequence[tuple[str, Style]]) -> str:
    line = ""
    for url, group in groupby(spans, lambda span: span[1].link):
        text = ""
        for code, run in groupby(group, lambda span: span[1].code):
            before, core, after = _trimmed("".join(piece for piece, _ in run))
            if core and code:
                core = markdown.code_span(" ".join(core.split()))
            text += before + (core if code else markdown.escape(core)) + after
        before, core, after = _trimmed(text)
        if url and core:
            line = re.sub(r"!$", r"\\!", line)
            text = before + markdown.link(core, url) + after
        line += text
    return line


def _trimmed(text: str) -> tuple[str, str, str]:
    core = text.strip()
    return " " if text[:1].isspace() else "", core, " " if core and text[-1].isspace() else ""


def _number(attribute: str | None, most: int) -> int:
    digits = re.fullmatch(r"\s*([0-9]{1,9})\s*", attribute or "")
    return min(int(digits[1]), most) if digits else 1
