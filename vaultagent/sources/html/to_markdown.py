"""The kept blocks of a page, as Markdown."""

import re

from vaultagent.sources.html.blocks import Block, Code, Footnote, Image, Leaf, Line
from vaultagent.sources.html.elements import dom
from vaultagent.sources.html.inline_markdown import inline
from vaultagent.vault.markup import markdown

_WIDEST_SPAN = 50


def to_markdown(root: Block) -> str:
    """The kept leaves, and after them the footnotes whose marks are among those."""
    text = "\n\n".join(_inside(root))
    cited = _cited(root, text)
    written: dict[Footnote, str] = {}
    for note in cited:  # the list grows, since one note may cite another
        if note not in written:
            written[note] = "\n\n".join(_inside(note.body))
            cited += _cited(note.body, written[note])
    return "\n\n".join(
        [text, *(markdown.footnote(one.label, body) for one, body in written.items())]
    )


def _cited(block: Block, text: str) -> list[Footnote]:
    labels = set(re.findall(r"\[\^(\d+)\]", text))
    lines = (leaf for leaf in block.leaves() if isinstance(leaf, Line)) if labels else ()
    notes = (style.note for line in lines for _, style in line.spans)
    return [note for note in notes if note and note.label in labels]


def _inside(block: Block) -> list[str]:
    parts: list[str] = []
    previous: Block | Leaf | None = None
    for child in block.children:
        if isinstance(child, Block):
            parts += [] if child.has(dom.TITLE) else _block(child)
        elif child.kept and (text := _leaf(child)):
            if isinstance(child, Line) and child.continues and isinstance(previous, Line):
                text = f"{parts.pop()}\n{text}"
            parts.append(text)
        else:
            continue
        previous = child
    return parts


def _block(block: Block) -> list[str]:
    if block.has(dom.CALLOUT):
        return _callout(block)
    if block.tag == "table" and block.is_data_table:
        return _table(block)
    if block.tag in ("ul", "ol"):
        return _list(block)
    if re.fullmatch("h[1-6]", block.tag):
        title = _title(block)
        return [f"{'#' * int(block.tag[1])} {title}"] if title else []
    parts = _inside(block)
    return [markdown.quoted("\n\n".join(parts))] if parts and block.tag == "blockquote" else parts


def _title(block: Block) -> str:
    lines = [leaf for leaf in block.leaves() if leaf.kept and isinstance(leaf, Line)]
    return " ".join(inline(line.spans, emphasis=False) for line in lines)


def _callout(block: Block) -> list[str]:
    titles = (one for one in block.children if isinstance(one, Block) and one.has(dom.TITLE))
    title = " ".join(map(_title, titles)).removesuffix(":")
    body = "\n\n".join(_inside(block))
    kind = re.sub(r"\W", "", block.element.get(dom.CALLOUT))
    fold = block.element.get(dom.FOLD, "")[:1]
    return [markdown.callout(kind, title, body, fold)] if title or body else []


def _leaf(leaf: Leaf) -> str:
    if isinstance(leaf, Line) and leaf.spans[0][1].formula == "display":
        return markdown.math(leaf.text, display=True)
    if isinstance(leaf, Line):
        return markdown.guard_line_starts(inline(leaf.spans))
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
    return ("• " if opens_item else "") + inline(leaf.spans)


def _number(attribute: str | None, most: int) -> int:
    digits = re.fullmatch(r"\s*([0-9]{1,9})\s*", attribute or "")
    return min(int(digits[1]), most) if digits else 1
