"""A page as a tree of blocks, whose leaves are lines of text, code and images."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urljoin, urlsplit

from vaultagent.sources.html.elements import code, dom, embeds, pictures, type_styles

_UNSEEN = """
    head script style template noscript svg nav button select textarea input canvas dialog map
    datalist rp rt
"""
_UNSEEN_TAGS = frozenset(_UNSEEN.split())
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
_PLAIN_ADDRESS = re.compile(r"https?://[\w.-]+(/[\w-][\w.-]*)*/?")  # joining would not change it
_PICTURE_FILE = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg)", re.IGNORECASE)


@dataclass(eq=False)
class Footnote:
    label: str
    body: "Block"


@dataclass(frozen=True)
class Style:
    emphasis: str = ""
    link: str = ""
    code: bool = False
    anchor: bool = False  # inside a link, even one whose address cannot be used
    struck: bool = False
    script: str = ""  # "sub" or "sup"
    formula: str = ""  # "inline" or "display", for text that is TeX
    note: Footnote | None = None  # for the mark of a footnote, which has no text


@dataclass(eq=False)
class Leaf:
    parent: "Block"
    kept: bool = False


@dataclass(eq=False)
class Line(Leaf):
    spans: list[tuple[str, Style]] = field(default_factory=list)
    continues: bool = False  # it follows a single <br>
    embed: bool = False  # it is the link to a player or a frame that stood here

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.spans)

    @property
    def linked(self) -> int:
        return sum(len(text.strip()) for text, style in self.spans if style.anchor)

    @property
    def is_formula(self) -> bool:
        """Whether the line is a formula with no words beside it."""
        return all(
            style.formula or not text.strip(" \n\t.,;") for text, style in self.spans
        ) and any(style.formula for _, style in self.spans)


@dataclass(eq=False)
class Code(Leaf):
    text: str = ""
    language: str = ""


@dataclass(eq=False)
class Image(Leaf):
    url: str = ""
    link: str = ""

    @property
    def leads_away(self) -> bool:
        """Whether it links to another page, as a teaser does, and not to a larger copy."""
        return bool(self.link) and not _PICTURE_FILE.search(self.link)


@dataclass(eq=False)
class Block:
    element: Any
    parent: "Block | None" = None
    children: "list[Block | Leaf]" = field(default_factory=list)

    @property
    def tag(self) -> str:
        return str(self.element.tag)

    def has(self, attribute: str) -> bool:
        return self.element.get(attribute) is not None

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
    bodies = [body for store in tree.iter("template") for body in store if body.get(dom.NOTE)]
    notes = {body.get(dom.NOTE): Footnote(body.get(dom.NOTE), Block(body)) for body in bodies}
    notes = {label: note for label, note in notes.items() if re.fullmatch(r"\d+", label)}
    for note in notes.values():
        _Builder(base_url, notes).children(note.body.element, note.body, Style())
        for leaf in note.body.leaves():
            leaf.kept = True
    _Builder(base_url, notes).children(tree, root, Style())
    return root


class _Builder:
    def __init__(self, base_url: str, notes: dict[str, Footnote]) -> None:
        self._base_url = base_url
        self._notes = notes
        self._line: Line | None = None
        self._breaks = 2

    def children(self, element: Any, block: Block, style: Style) -> None:
        self._text(element.text, block, style)
        for child in element:
            if _is_seen(child):
                if not style.code and _stands_apart(child):
                    self._text(" ", block, style)
                self._element(child, block, style)
            self._text(child.tail, block, style)

    def _element(self, element: Any, block: Block, style: Style) -> None:
        tag = element.tag
        if type_styles.is_struck(element):
            style = replace(style, struck=True)
        if tag in dom.BLOCK_TAGS:
            inner = Block(element, block)
            self._add(block, inner)
            self.children(element, inner, style)
            self._line, self._breaks = None, 2
        elif tag == "pre":
            self._add(
                block, Code(block, text=code.text_of(element), language=code.language_of(element))
            )
        elif tag == "br":
            self._line, self._breaks = None, self._breaks + 1
            self.children(element, block, style)
        elif tag in ("img", "amp-img"):
            self._image(element, block, style)
        elif tag in embeds.TAGS:
            self._embed(element, block)
        elif kind := element.get(dom.FORMULA):
            self._formula(element.text, block, Style(struck=style.struck, formula=kind))
        elif note := self._notes.get(element.get(dom.MARK)):
            self._open_line(block).spans.append(("", Style(note=note)))
        elif script := type_styles.script_of(element):
            self._script(element, script, block, style)
        elif tag != "a" or element.text_content().strip() not in ("¶", "#", "§"):
            self.children(element, block, self._style(element, style))

    def _style(self, element: Any, style: Style) -> Style:
        if element.tag == "a":
            href = element.get("href", "").strip()
            link = "" if href.startswith("#") else self._absolute(href)
            return replace(style, link=link, anchor=element.get("href") is not None)
        if element.tag in ("code", "kbd", "samp", "tt"):
            return replace(style, code=True)
        if element.tag in _EMPHASIS and not style.emphasis:
            return replace(style, emphasis=_EMPHASIS[element.tag])
        return style

    def _text(self, text: str | None, block: Block, style: Style) -> None:
        if text and not (self._line is None and text.isspace()):
            self._open_line(block).spans.append((text, style))

    def _open_line(self, block: Block) -> Line:
        if self._line is None:
            self._line = Line(block, continues=self._breaks == 1)
            self._breaks = 0
            block.children.append(self._line)
        return self._line

    def _formula(self, tex: str | None, block: Block, style: Style) -> None:
        if tex and style.formula == "display":
            self._add(block, Line(block, spans=[(tex, style)]))
        else:
            self._text(tex, block, style)

    def _script(self, element: Any, script: str, block: Block, style: Style) -> None:
        if (text := type_styles.as_characters(element, script)) is not None:
            self._text(text, block, style)
            return
        # Brackets set a remark apart already, and a whole line that is raised is small print.
        words = dom.text_of(element)
        is_plain = words.startswith("[") or (self._line is None and " " in words)
        self.children(element, block, style if is_plain else replace(style, script=script))

    def _image(self, element: Any, block: Block, style: Style) -> None:
        if url := next(filter(None, map(self._absolute, pictures.addresses(element))), ""):
            # The line goes on, so an image in mid-sentence comes after that sentence.
            block.children.append(Image(block, url=url, link=style.link))

    def _embed(self, element: Any, block: Block) -> None:
        if url := self._absolute(embeds.address_of(element)):
            label = element.get("title", "").strip() or urlsplit(url).netloc.removeprefix("www.")
            self._add(block, Line(block, spans=[(label, Style(link=url, anchor=True))], embed=True))
        if element.tag == "embed":  # it has no end tag, so what follows is parsed as inside it
            self.children(element, block, Style())

    def _add(self, block: Block, child: Block | Leaf) -> None:
        block.children.append(child)
        self._line, self._breaks = None, 2

    def _absolute(self, reference: str) -> str:
        try:
            is_whole = not reference or _PLAIN_ADDRESS.fullmatch(reference)
            url = reference if is_whole else urljoin(self._base_url, reference)
        except ValueError:
            return ""
        if "{" in url:  # a template that a script was to fill in
            return ""
        return url if url.lower().startswith(("http://", "https://")) else ""


def _stands_apart(element: Any) -> bool:
    """Whether a style sheet must have set this apart from the element that it touches.

    A name and its type, or a row of links, have no space between them in the page's source. In a
    paragraph, though, an editor may have cut one word into several spans.
    """
    before = element.getprevious()
    if before is None or before.tail or not {before.tag, element.tag} <= {"a", "span"}:
        return False
    if before.tag == element.tag == "a":
        return bool(before.get("href") != element.get("href"))
    if dom.is_inside(element, "p") or before.get("class") == element.get("class"):
        return False
    joint = before.text_content()[-2:] + element.text_content()[:2]
    return len(joint) == 4 and joint.isalpha()


def _is_seen(element: Any) -> bool:
    if element.tag == "button":  # the question of an accordion is the button that opens it
        text = dom.text_of(element)
        return text.endswith("?") or (dom.is_inside(element, *dom.HEADINGS) and " " in text)
    return isinstance(element.tag, str) and element.tag not in _UNSEEN_TAGS
