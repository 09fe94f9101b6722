"""Admonitions, alerts and folded details, as blocks that name one of Obsidian's callouts."""

import re
from typing import Any

from vaultagent.sources.html.elements import dom

_OBSIDIAN = """
    note abstract summary tldr info todo tip hint important success check done question help faq
    warning caution attention failure fail missing danger error bug example quote cite
"""
_KINDS = {kind: kind for kind in _OBSIDIAN.split()} | {
    "warn": "warning",
    "seealso": "info",
    "information": "info",
    "nota": "note",
    "consejo": "tip",
    "aviso": "warning",
    "advertencia": "warning",
    "atención": "attention",
    "precaución": "caution",
    "importante": "important",
    "peligro": "danger",
}
_ALONE = "note|tip|hint|warning|caution|important|danger|nota|aviso|consejo|advertencia"
_BOX = re.compile(
    rf"""^(
        (\w+-)?(admonition|callout)(block|-box|-card|-block)? | (markdown-|usa-)?alert | notices?
      | (callout|admonition|alert|notice)--?({_ALONE}|info|success)
      | starlight-aside | custom-block | notecard | confluence-information-macro | ({_ALONE})
      | ({_ALONE}|info)[-_](box|block|panel) | ({_ALONE})box | (box|block|panel|is)-({_ALONE})
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_NO_CALLOUT = re.compile(r"hatnote|dismiss|(?<!\S)(hid(e|den)|d-none)(?!\S)|display:\s*none")
_TITLE = re.compile(r"title|heading|header|label", re.IGNORECASE)
_TYPED = re.compile(r"\s*\[!(\w+)\]([-+]?)")
_TAGS = ("div", "aside", "section", "blockquote", "p", "details")
_LONGEST = 4000  # characters; more is a part of the page, whatever its class says
_LONGEST_TITLE = 200


def rewrite(tree: Any, classes: dom.Classes) -> None:
    declared = tree.xpath("//div[@data-callout or @role='note'] | //aside[@role='note']")
    for box in dict.fromkeys([*classes.matching(_BOX), *declared, *tree.iter("details")]):
        if box.tag in _TAGS and _is_callout(box):
            _rewrite_box(box)
    for quote in list(tree.iter("blockquote", "aside")):
        first = quote[0] if len(quote) and dom.is_blank(quote.text) else quote
        if typed := _TYPED.match(first.text or ""):  # Markdown that the site did not understand
            first.text = first.text[typed.end() :]
            quote.set(dom.CALLOUT, _KINDS.get(typed[1].lower(), "note"))
        elif _opens_with_its_kind(first) and _is_callout(quote):
            _rewrite_box(quote)


def _opens_with_its_kind(paragraph: Any) -> bool:
    """Markdown without callouts has a quotation that starts with a bold "Note"."""
    if (
        not len(paragraph)
        or paragraph[0].tag not in ("b", "strong")
        or not dom.is_blank(paragraph.text)
    ):
        return False
    return bool(re.fullmatch(f"({_ALONE}|importante):?", dom.text_of(paragraph[0]), re.IGNORECASE))


def _is_callout(box: Any) -> bool:
    if _NO_CALLOUT.search(f"{box.get('class', '')} {box.get('style', '')}"):
        return False
    if box.get("hidden") is not None or not dom.is_in_page(box):
        return False
    parent = box.getparent()
    if parent.get(dom.CALLOUT) and dom.is_alone(box):
        return False
    if box.tag == "details":
        # Threads and menus fold too, but they nest, or have links in the line that folds them.
        nests = box.find(".//details") is not None or dom.is_inside(box, "details", "nav")
        if nests or box.find("summary") is None or box.find("summary//a[@href]") is not None:
            return False
    return 0 < len(dom.text_of(box)) < _LONGEST


def _rewrite_box(box: Any) -> None:
    title = _title_of(box)
    said = " ".join(box.get(name, "") for name in ("data-callout", "data-type", "class"))
    words = re.findall(r"[^\W_]+", said.lower())
    words += [] if title is None else [dom.text_of(title).lower().strip(":! ")]
    kinds = [_KINDS[word] for word in words if word in _KINDS]
    box.set(dom.CALLOUT, next((kind for kind in kinds if kind != "note"), "note"))
    if box.tag == "details":
        box.set(dom.FOLD, "-" if box.get("open") is None else "+")
    elif box.get("data-callout-fold") in ("-", "+"):
        box.set(dom.FOLD, box.get("data-callout-fold"))
    if box.tag != "p":
        box.tag = "div"
    if title is not None:
        dom.remove(title)
        title.tag, title.tail, box.text = "p", box.text, None
        title.set(dom.TITLE, "")
        box.insert(0, title)
    for table in box.findall("table[tr]") + box.findall("table[tbody]"):
        if "admonitionblock" in box.get("class", ""):  # AsciiDoc lays its icon out in a table
            table.set("role", "presentation")


def _title_of(box: Any) -> Any:
    """The short element that opens the box and is set apart as its title."""
    if box.tag == "details":
        return box.find("summary")
    whole = dom.text_of(box)
    element = box
    while dom.is_blank(element.text):
        element = next((child for child in element if dom.text_of(child)), None)
        if element is None or element.tag in ("pre", "ul", "ol"):
            return None
        text = dom.text_of(element)
        is_kind = text.lower().strip(":!. ") in _KINDS and element.tag != "a"
        is_named = element.tag in dom.HEADINGS or _TITLE.search(element.get("class", ""))
        if (is_kind or is_named) and len(text) < min(_LONGEST_TITLE, len(whole)):
            if is_kind:
                element.tail = (element.tail or "").removeprefix(":")
            return element if whole.startswith(text) else None
    return None
