"""After selection: keep the formulas, callouts, figures and embeds that stand among kept text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from vaultagent.sources.html.blocks import Block, Image, Leaf, Line
from vaultagent.sources.html.elements import dom

_FURNITURE = re.compile(
    r"related|recommend|promo|advert|\bads?\b|sponsor|newsletter|subscri|sidebar|teaser|\btoc\b"
    r"|cookie|\bcta\b|author|avatar",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    r"\(?(photo(graph)?|image|picture|foto(grafía)?|imagen|credit|crédito)s?( credit)?"
    r"(:| by ).{0,80}|(show |hide |toggle )caption|(image )?\d+ ?(of|de|/) ?\d+",
    re.IGNORECASE,
)
_SLIDESHOW = re.compile(r"gallery|galeria|slide|carousel|swiper", re.IGNORECASE)
_SENTENCE = 80  # characters
_OPENING = 80  # characters by which two lines are the same caption
_DEEPEST_WRAPPING = 4


@dataclass
class _Element:
    """Leaves that are kept or left out together."""

    node: Block | Leaf
    leaves: list[Leaf]


def keep_elements(root: Block) -> None:
    flow = list(_flow(root))
    before = _nearest_lines(flow)
    after = _nearest_lines(flow[::-1])[::-1]
    for item, previous, following in zip(flow, before, after, strict=True):
        if isinstance(item, _Element) and _belongs(item, previous, following):
            for leaf in item.leaves:
                leaf.kept = True
    _keep_captions(root)


def _flow(block: Block) -> Iterator[_Element | Line]:
    """The page as lines of text and the elements between them. Captions follow their pictures."""
    for child in block.children:
        if isinstance(child, Block):
            if child.has(dom.CALLOUT) or child.has(dom.POST):
                yield _Element(child, list(child.leaves()))
            elif not child.has(dom.CAPTION):
                yield from _flow(child)
        elif isinstance(child, Line) and not (child.embed or child.is_formula):
            yield child
        elif not isinstance(child, Image) or not child.leads_away:
            yield _Element(child, [child])


def _nearest_lines(flow: list[_Element | Line]) -> list[Line | None]:
    nearest: list[Line | None] = []
    last = None
    for item in flow:
        nearest.append(last)
        if isinstance(item, Line):
            last = item
    return nearest


def _belongs(element: _Element, previous: Line | None, following: Line | None) -> bool:
    node = element.node
    if any(leaf.kept for leaf in element.leaves):
        return True
    if isinstance(node, Block) and node.has(dom.CALLOUT) and _is_mostly_links(element.leaves):
        return False
    neighbours = [line for line in (previous, following) if line and line.kept]
    if len(neighbours) == 2:
        return any(_stands_beside(node, line, _DEEPEST_WRAPPING * 2) for line in neighbours)
    if not neighbours or isinstance(node, Image):  # at the edge, selection knows pictures better
        return False
    return _stands_beside(node, neighbours[0], _DEEPEST_WRAPPING, strictly=True)


def _stands_beside(node: Block | Leaf, line: Line, depth: int, strictly: bool = False) -> bool:
    """Whether the two share a block, with nothing around `node` that marks it as furniture.

    Strictly, that is the block in which the line's paragraph or list stands.
    """
    homes = []
    for block in line.parent.lineage():
        homes.append(block)
        if strictly and block.tag not in ("p", "li", "ul", "ol", "blockquote", *dom.HEADINGS):
            break
    start = node if isinstance(node, Block) else node.parent
    for block in islice(start.lineage(), depth):
        if block in homes:
            return True
        if block.tag in ("aside", "footer", "form") or _FURNITURE.search(dom.names(block.element)):
            return False
    return False


def _is_mostly_links(leaves: list[Leaf]) -> bool:
    lines = [leaf for leaf in leaves if isinstance(leaf, Line)]
    return sum(line.linked for line in lines) * 2 > sum(len(line.text.strip()) for line in lines)


def _keep_captions(root: Block) -> None:
    """A caption is kept with the picture or player above it, and that with its caption."""
    shown: Leaf | None = None
    has_begun = False  # a sentence of the text has been kept
    pending: list[Block | Leaf] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, Image) or (isinstance(node, Line) and node.embed):
            shown = node
        elif isinstance(node, Block) and node.has(dom.CAPTION):
            if shown and _stands_near(shown, node):
                if not has_begun and _is_slide(node):  # a slideshow above the text is not among it
                    shown.kept = False
                _keep_caption(shown, node)
            shown = None
        elif isinstance(node, Block):
            pending.extend(reversed(node.children))
        elif isinstance(node, Line) and node.kept and len(node.text) > _SENTENCE:
            has_begun = True


def _is_slide(caption: Block) -> bool:
    return any(_SLIDESHOW.search(dom.names(one.element)) for one in islice(caption.lineage(), 4))


def _keep_caption(picture: Leaf, caption: Block) -> None:
    """Galleries give a caption twice, whole and cut short. A credit alone says nothing of it."""
    leaves = list(caption.leaves())
    picture.kept = picture.kept or any(leaf.kept for leaf in leaves)
    openings = set()
    for leaf in leaves if picture.kept else ():
        text = " ".join(leaf.text.split()) if isinstance(leaf, Line) else ""
        leaf.kept = not text or not (text[:_OPENING] in openings or _CREDIT.fullmatch(text))
        openings.add(text[:_OPENING])


def _stands_near(picture: Leaf, caption: Block) -> bool:
    around = list(islice(caption.lineage(), 1, 4))
    return any(block in around for block in picture.parent.lineage())
