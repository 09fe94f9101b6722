"""A page's HTML as a tree. For child processes only."""

import re
from typing import Any

from lxml import etree, html

_HIDDEN = re.compile(
    r"display:\s*none|sr-only|screen-reader|visually-?hidden|tooltip-?(text|content)|hover-?card"
)


def parse(source: str) -> Any:
    # Text after an early </body> or </html> is shown by browsers and dropped by this parser.
    source = re.sub(r"(?i)</(body|html)\s*>|\x00", "", source)
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    try:
        tree = html.document_fromstring(source.encode(errors="replace"), parser)
    except etree.ParserError:
        return None
    for span in list(tree.iter("span")):
        if _HIDDEN.search(f"{span.get('class', '')} {span.get('style', '')}"):
            span.drop_tree()
    return tree
