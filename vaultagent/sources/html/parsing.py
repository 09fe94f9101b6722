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
    r"|rollover[\w-]{0,30}-(block|content)|popover-(body|content)"
)
# lxml reads these characters in a page, but refuses to move text that holds one.
_CONTROLS = bytes(code for code in range(32) if chr(code) not in "\t\n\r")
_CONTROL_REFERENCE = re.compile(
    rb"&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)"
    rb"|x0*(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]));?",
    re.IGNORECASE,
)


def parse(source: str) -> Any:
    """The tree, with formulas, footnotes and the like in the one form that blocks are made of."""
    # Text after an early </body> or </html> is shown by browsers and dropped by this parser.
    source = re.sub(r"(?i)</(body|html)\s*>", "", source)
    data = _CONTROL_REFERENCE.sub(b"", source.encode(errors="replace").translate(None, _CONTROLS))
    data = data.replace("\ufffe".encode(), b"").replace("\uffff".encode(), b"")
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    # The default lookup calls Python for each element, only to give forms classes of their own.
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(html.HtmlElement))
    try:
        tree = html.document_fromstring(data, parser)
    except etree.ParserError:
        return None
    _open_body(tree)
    classes = dom.Classes(tree)
    # Formulas and notes come first, because their source is often in a hidden span.
    formulas.rewrite(tree, classes)
    footnotes.rewrite(tree, classes)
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
