"""The main content of a page, or the posts of its thread. For child processes only."""

from dataclasses import dataclass
from typing import Any

import trafilatura
from lxml import etree

from vaultagent.core.wording import Message
from vaultagent.sources.html.blocks import Block, Code, Line, blocks_of
from vaultagent.sources.html.keeping import keep_elements
from vaultagent.sources.html.selection import classifier, region, thread_layout, threads, unloaded
from vaultagent.sources.html.selection.outline import Outline, words_in
from vaultagent.sources.html.to_markdown import to_markdown
from vaultagent.vault.markup import markdown

_LONGEST_NOTICE = 200  # characters


@dataclass(frozen=True)
class Content:
    markdown: str
    text: str  # the same as plain lines, by which a wall is recognised
    remarks: tuple[Message, ...] = ()  # what the page says that it has left out
    opened_by: str | None = None  # None unless the page is a thread; empty if no name is given
    opened_on: str = ""  # the date of a thread's opening post, as the page writes it


def content_of(tree: Any, base_url: str, title: str) -> Content:
    page, extracted = outline_of(tree, base_url)
    is_short = sum(map(len, extracted)) < _LONGEST_NOTICE
    lines = _trafilatura_lines(tree, favor_precision=False) if is_short else extracted
    if _is_elsewhere(lines, page):
        return Content("\n\n".join(map(markdown.literal, lines)), "\n".join(lines))
    root = page.blocks[0]
    if not page.lines:
        return Content("", "")
    chances = classifier.chances(page, extracted)
    likely = {line for line, chance in zip(page.lines, chances, strict=True) if chance > 0.5}
    if thread := threads.find(root, likely):
        root = thread_layout.lay_out(thread, root, base_url)
        remarks, date = unloaded.remarks_on(tree), thread_layout.opening_date(thread)
        return Content(to_markdown(root), _text(root), remarks, thread.author, date)
    region.mark(page, chances)
    keep_elements(root)
    _drop_title(root, title)
    return Content(to_markdown(root), _text(root))


def outline_of(tree: Any, base_url: str) -> tuple[Outline, list[str]]:
    """The page's lines, and the lines that trafilatura takes for its article."""
    _show_what_holds_the_page(tree)
    return Outline(blocks_of(tree, base_url)), _trafilatura_lines(tree)


def _show_what_holds_the_page(tree: Any) -> None:
    """An element that is usually left out is kept if most of the text is in it.

    Forums such as Discourse give their text only to readers that run no scripts. And a button or a
    menu that was never closed takes in the rest of the page.
    """
    unclosed = tree.xpath("//*[self::h1 or self::main]/ancestor::*[self::button or self::nav]")
    holders = (*tree.iter("noscript"), *unclosed)
    sizes = {one: size for one in holders if (size := _size(one)) > _LONGEST_NOTICE}
    whole = _size(tree) if sizes else 0
    for element, size in sizes.items():
        if size * 2 > whole:
            element.tag = "div"


def _size(element: Any) -> int:
    texts = element.xpath(".//text()[not(parent::script or parent::style)]", smart_strings=False)
    return sum(len(text.strip()) for text in texts)


def _trafilatura_lines(tree: Any, favor_precision: bool = True) -> list[str]:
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


def _is_elsewhere(lines: list[str], page: Outline) -> bool:
    """Whether the article is not among the page's lines, but somewhere such as its JSON."""
    words = set(words_in(" ".join(lines)))
    return len(words.difference(*page.words)) * 2 > len(words)


def _text(root: Block) -> str:
    kept = (leaf for leaf in root.leaves() if leaf.kept and isinstance(leaf, Line | Code))
    return "\n".join(" ".join(leaf.text.split()) for leaf in kept)


def _drop_title(root: Block, title: str) -> None:
    """Leave the title out of the content, since the note's name and `title` hold it already."""
    kept = [leaf for leaf in root.leaves() if leaf.kept and isinstance(leaf, Line)]
    wanted = "".join(words_in(title))
    for line in kept[:3] if len(kept) > 1 else ():
        key = "".join(words_in(line.text))
        # A title often has the site's name after it.
        heads_it = line.parent.tag in ("h1", "h2") and wanted.startswith(key)
        if key == wanted or (heads_it and len(key) * 2 > len(wanted)):
            line.kept = False
