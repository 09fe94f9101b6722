"""The main content of a page. For child processes only."""

from dataclasses import dataclass
from typing import Any

import trafilatura
from lxml import etree

from vaultagent.core.wording import Message
from vaultagent.sources.html import selection
from vaultagent.sources.html.blocks import Block, Line, blocks_of
from vaultagent.sources.html.to_markdown import to_markdown
from vaultagent.vault.markup import markdown

_SHORT_ARTICLE = 600  # characters


@dataclass(frozen=True)
class Content:
    markdown: str
    text: str  # the same as plain lines, by which a wall is recognised
    remarks: tuple[Message, ...] = ()  # what the page says that it has left out


def content_of(tree: Any, base_url: str, title: str) -> Content:
    lines = _article_lines(tree)
    root = blocks_of(tree, base_url)
    if selection.select(root, lines) > 0.8:
        _drop_title(root, title)
        return Content(to_markdown(root), "\n".join(lines))
    # The text came from somewhere else, such as the page's JSON.
    return Content("\n\n".join(map(markdown.literal, lines)), "\n".join(lines))


def _article_lines(tree: Any) -> list[str]:
    """Strict extraction is the cleanest, but it can discard a page that is no classic article."""
    strict = _lines(tree, favor_precision=True)
    size = sum(map(len, strict))
    if size >= _SHORT_ARTICLE:
        return strict
    lenient = _lines(tree, favor_precision=False)
    return lenient if sum(map(len, lenient)) > 2 * size else strict


def _lines(tree: Any, favor_precision: bool) -> list[str]:
    result: Any = trafilatura.bare_extraction(
        tree, favor_precision=favor_precision, include_comments=False
    )
    if result is None:
        return []
    pieces = []
    for event, element in etree.iterwalk(result.body, events=("start", "end")):
        parent = element.getparent()
        in_line = element.tag in ("hi", "ref", "del") or (
            element.tag == "code" and parent.tag != "body" and "\n" not in (element.text or "")
        )
        pieces.append("" if in_line else "\0")
        pieces.append((element.text if event == "start" else element.tail) or "")
    return [line for part in "".join(pieces).split("\0") if (line := " ".join(part.split()))]


def _drop_title(root: Block, title: str) -> None:
    """Leave the title out of the content, since the note's name and `title` hold it already."""
    kept = [leaf for leaf in root.leaves() if leaf.kept and isinstance(leaf, Line)]
    wanted = selection.letters(title)
    for line in kept[:3] if len(kept) > 1 else ():
        key = selection.letters(line.text)
        # A title often has the site's name after it.
        heads_it = line.parent.tag in ("h1", "h2") and wanted.startswith(key)
        if key == wanted or (heads_it and len(key) * 2 > len(wanted)):
            line.kept = False
