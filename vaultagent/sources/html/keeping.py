"""After selection: keep the formulas, callouts, figures and embeds that stand among kept text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vaultagent.sources.html.blocks import Block, Image, Leaf, Line
from vaultagent.sources.html.elements import dom

_FURNITURE = re.compile(
    r"related|recommend|promo|advert|\bads?\b|sponsor|newsletter|subscri|sidebar|teaser|\btoc\b"
    r"|cookie|\bcta\b|author|avatar",
    re.IGNORECASE,
)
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
    for block, _ in zip(start.lineage(), range(depth), strict=False):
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
    pending: list[Block | Leaf] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, Image) or (isinstance(node, Line) and node.embed):
            shown = node
        elif isinstance(node, Block) and node.has(dom.CAPTION):
            leaves = list(node.leaves())
            if shown and _stands_near(shown, node) and any(leaf.kept for leaf in (shown, *leaves)):
                for leaf in (shown, *leaves):
                    leaf.kept = True
            shown = None
        elif isinstance(node, Block):
            pending.extend(reversed(node.children))


def _stands_near(picture: Leaf, caption: Block) -> bool:
    around = list(caption.lineage())[1:4]
    return any(block in around for block in picture.parent.lineage())
