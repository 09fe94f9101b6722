"""A page's HTML as a tree. For child processes only."""

import re
from typing import Any

from lxml import etree, html

from vaultagent.sources.html.elements import (
    callouts,
    code,
    dom,
    embeds,
    footnotes,
    formulas,
    pictures,
    type_styles,
)

_HIDDEN = re.compile(
    r"display:\s*none|sr-only|screen-reader|visually-?hidden|tooltip-?(text|content)|hover-?card"
)


def parse(source: str, note_prefix: str = "") -> Any:
    """The tree, with formulas, footnotes and the like in the one form that blocks are built from.

    `note_prefix` starts the label of each footnote, to keep those of later pages apart.
    """
    # Text after an early </body> or </html> is shown by browsers and dropped by this parser.
    source = re.sub(r"(?i)</(body|html)\s*>|\x00", "", source)
    source = dom.printable(source)
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    try:
        tree = html.document_fromstring(source.encode(errors="replace"), parser)
    except etree.ParserError:
        return None
    _open_body(tree)
    classes = dom.Classes(tree)
    # Formulas and notes come first, because their source is often in a hidden span.
    formulas.rewrite(tree, classes)
    footnotes.rewrite(tree, classes, note_prefix)
    for kind in (code, callouts, pictures, embeds, type_styles):
        kind.rewrite(tree, classes)
    for span in list(tree.iter("span")):
        if _HIDDEN.search(f"{span.get('class', '')} {span.get('style', '')}"):
            span.drop_tree()
    return tree


def _open_body(tree: Any) -> None:
    """With no <body> tag, this parser leaves the newer tags, such as <main>, in the head."""
    strays = [one for one in tree.iterfind("head/*") if one.tag in dom.BLOCK_TAGS]
    if strays:
        if tree.find("body") is None:
            tree.append(dom.made("body"))
        tree.find("body")[:0] = [strays[0], *strays[0].itersiblings()]
