"""A page as a tree of blocks, whose leaves are lines of text, code and images."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

_UNSEEN = """
    head script style template noscript svg nav button select textarea input iframe object embed
    canvas video audio dialog map datalist rp rt
"""
_BLOCKS = """
    address article aside blockquote body caption center dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu ol p section summary
    table td th tr ul
"""
_UNSEEN_TAGS = frozenset(_UNSEEN.split())
_BLOCK_TAGS = frozenset(_BLOCKS.split())
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "del": "~~", "s": "~~", "strike": "~~"}
_LANGUAGE = re.compile(r"(?:language|lang|highlight-source|highlight|brush:)[- ]([\w+#]+)")
_LINE_NUMBERS = re.compile(r"\b(line-?numbers?-rows|linenos?|gutter|lnt?|line-number)(?![\w-])")
_DECORATION = re.compile(r"avatar|icon|logo|emoji|spacer|pixel|badge|sprite|placeholder", re.I)
_SMALLEST_IMAGE = 50
_SUPERSCRIPT = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


@dataclass(frozen=True)
class Style:
    emphasis: str = ""
    link: str = ""
    code: bool = False


@dataclass(eq=False)
class Leaf:
    parent: "Block"
    kept: bool = False


@dataclass(eq=False)
class Line(Leaf):
    spans: list[tuple[str, Style]] = field(default_factory=list)
    continues: bool = False  # it follows a single <br>

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.spans)

    @property
    def linked(self) -> int:
        return sum(len(text.strip()) for text, style in self.spans if style.link)


@dataclass(eq=False)
class Code(Leaf):
    text: str = ""
    language: str = ""


@dataclass(eq=False)
class Image(Leaf):
    url: str = ""
    link: str = ""


@dataclass(eq=False)
class Block:
    element: Any
    parent: "Block | None" = None
    children: "list[Block | Leaf]" = field(default_factory=list)

    @property
    def tag(self) -> str:
        return str(self.element.tag)

    def leaves(self) -> Iterator[Leaf]:
        pending: list[Block | Leaf] = [self]
        while pending:
            node = pending.pop()
            if isinstance(node, Block):
                pending.extend(reversed(node.children))
            else:
                yield node

    def lineage(self) -> "Iterator[Block]":
        """This block, then each one around it."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    @property
    def is_data_table(self) -> bool:
        """Whether this is a table of data, as opposed to one that only lays a page out."""
        table = self.element
        if self.tag != "table" or table.get("role") in ("presentation", "none"):
            return False
        if table.find(".//table") is not None:
            return False
        rows = [row.findall("td") + row.findall("th") for row in table.iter("tr")]
        if table.find(".//th") is not None:
            return any(rows)
        longest = max((len(cell.text_content()) for row in rows for cell in row), default=0)
        return len(rows) > 1 and max(map(len, rows)) > 1 and longest < 1000


def blocks_of(tree: Any, base_url: str) -> Block:
    root = Block(tree)
    _Builder(base_url).children(tree, root, Style())
    return root


class _Builder:
    def __init__(self, base_url: str) -> None:
        self._base_url = base_url
        self._line: Line | None = None
        self._breaks = 2

    def children(self, element: Any, block: Block, style: Style) -> None:
        self._text(element.text, block, style)
        for child in element:
            if _is_seen(child):
                self._element(child, block, style)
            self._text(child.tail, block, style)

    def _element(self, element: Any, block: Block, style: Style) -> None:
        tag = element.tag
        if tag in _BLOCK_TAGS:
            inner = Block(element, block)
            self._add(block, inner)
            self.children(element, inner, style)
            self._line, self._breaks = None, 2
        elif tag == "pre":
            self._add(block, Code(block, text=_code_text(element), language=_language(element)))
        elif tag == "br":
            self._line, self._breaks = None, self._breaks + 1
            self.children(element, block, style)
        elif tag in ("img", "amp-img"):
            self._image(element, block, style)
        elif tag == "math":
            formula = element.get("alttext") or element.findtext(".//annotation")
            self._text(formula or element.text_content(), block, Style(code=True))
        elif tag == "sup" and not len(element) and self._follows_digit():
            self._text((element.text or "").translate(_SUPERSCRIPT), block, style)  # 10² is not 102
        elif tag != "a" or element.text_content().strip() not in ("¶", "#", "§"):
            self.children(element, block, self._style(element, style))

    def _style(self, element: Any, style: Style) -> Style:
        if element.tag == "a":
            href = element.get("href", "").strip()
            link = "" if href.startswith("#") else self._absolute(href)
            return Style(style.emphasis, link, style.code)
        if element.tag in ("code", "kbd", "samp", "tt"):
            return Style(style.emphasis, style.link, code=True)
        if element.tag in _EMPHASIS and not style.emphasis:
            return Style(_EMPHASIS[element.tag], style.link, style.code)
        return style

    def _text(self, text: str | None, block: Block, style: Style) -> None:
        if not text or (self._line is None and text.isspace()):
            return
        if self._line is None:
            self._line = Line(block, continues=self._breaks == 1)
            self._breaks = 0
            block.children.append(self._line)
        self._line.spans.append((text, style))

    def _follows_digit(self) -> bool:
        return self._line is not None and self._line.spans[-1][0][-1].isdigit()

    def _image(self, element: Any, block: Block, style: Style) -> None:
        sizes = (re.fullmatch(r"(\d{1,5})(px)?", element.get(s, "")) for s in ("width", "height"))
        if any(size and int(size[1]) < _SMALLEST_IMAGE for size in sizes):
            return
        # Lazy loading leaves a placeholder in `src`.
        names = ("data-src", "data-lazy-src", "data-original", "src")
        sources = [element.get(name, "").strip() for name in names]
        sources += (element.get("srcset") or element.get("data-srcset") or "").split()[:1]
        url = next(filter(None, (self._absolute(source.rstrip(",")) for source in sources)), "")
        if url and not _DECORATION.search(f"{element.get('class', '')} {url.rpartition('/')[2]}"):
            # The line goes on, so an image in mid-sentence comes after that sentence.
            block.children.append(Image(block, url=url, link=style.link))

    def _add(self, block: Block, child: Block | Leaf) -> None:
        block.children.append(child)
        self._line, self._breaks = None, 2

    def _absolute(self, reference: str) -> str:
        try:
            url = urljoin(self._base_url, reference) if reference else ""
        except ValueError:
            return ""
        if "{" in url:  # a template that a script was to fill in
            return ""
        return url if url.lower().startswith(("http://", "https://")) else ""


def _is_seen(element: Any) -> bool:
    return isinstance(element.tag, str) and element.tag not in _UNSEEN_TAGS


def _code_text(element: Any) -> str:
    if _LINE_NUMBERS.search(element.get("class", "")):
        return ""
    text = element.text or ""
    for child in element:
        if _is_seen(child):
            text += _code_text(child)
            if child.tag == "br" or (child.tag in ("div", "p", "li") and not text.endswith("\n")):
                text += "" if child.tag != "br" and (child.tail or "").startswith("\n") else "\n"
        text += child.tail or ""
    return text.replace("\r\n", "\n").replace("\u00a0", " ")


def _language(pre: Any) -> str:
    nearby = [*pre.iter("code"), pre, *list(pre.iterancestors())[:2]]
    for element in nearby:
        found = _LANGUAGE.search(element.get("class", ""))
        name = found[1] if found else element.get("data-lang") or element.get("data-language")
        if name:
            return re.sub(r"\W", "", name.replace("++", "pp").replace("#", "sharp"))
    return ""
