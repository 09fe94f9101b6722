"""The attributes that mark a rewritten element, and small edits to a page's tree."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from lxml import html

FORMULA = "data-va-formula"  # "inline" or "display", on a span whose text is TeX
MARK = "data-va-mark"  # a footnote's label, on the empty span that stands where it is cited
NOTE = "data-va-note"  # the same label, on the footnote's body
CALLOUT = "data-va-callout"  # one of Obsidian's types of callout
FOLD = "data-va-fold"  # "-" or "+", on a callout that can be folded
TITLE = "data-va-title"  # on a callout's title
CAPTION = "data-va-caption"  # on a picture's caption
POST = "data-va-post"  # on a post quoted from a social site
STRUCK = "data-va-struck"  # on what a style sheet strikes out

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_BLOCKS = """
    address article aside blockquote body caption center dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu ol p section summary
    table td th tr ul
"""
BLOCK_TAGS = frozenset(_BLOCKS.split())


class Classes:
    """A page's elements by their classes, so that each distinct class is searched only once."""

    def __init__(self, tree: Any) -> None:
        self._elements = tree.xpath("//*[@class]")
        self._places: dict[str, list[int]] = defaultdict(list)
        for at, element in enumerate(self._elements):
            for name in element.get("class").split():
                self._places[name].append(at)

    def matching(self, pattern: re.Pattern[str]) -> list[Any]:
        """The elements that have a class in which the pattern is found."""
        return self.named(filter(pattern.search, self._places))

    def named(self, classes: Iterable[str]) -> list[Any]:
        """The elements that have any of these classes, in the order of the page."""
        places = {at for name in classes for at in self._places.get(name, ())}
        return [self._elements[at] for at in sorted(places)]


def names(element: Any) -> str:
    """Whatever says what an element is for."""
    return " ".join(element.get(name, "") for name in ("class", "id", "role", "epub:type"))


def text_of(element: Any) -> str:
    return " ".join(element.text_content().split())


def is_blank(text: str | None) -> bool:
    return not text or not text.strip("\u200b\u2060\ufeff \t\r\n\u00a0\u2009\u200a\u202f")


def is_first(element: Any) -> bool:
    """Whether nothing stands before the element in its parent."""
    return element.getprevious() is None and is_blank(element.getparent().text)


def is_alone(element: Any) -> bool:
    return is_first(element) and element.getnext() is None and is_blank(element.tail)


def just_before(element: Any) -> Any:
    """The previous element, if no text stands between the two."""
    previous = element.getprevious()
    return previous if previous is not None and is_blank(previous.tail) else None


def text_before(element: Any) -> str:
    """The text that directly precedes an element in its parent."""
    previous = element.getprevious()
    return str((element.getparent().text if previous is None else previous.tail) or "")


def set_text_before(element: Any, text: str) -> None:
    if (previous := element.getprevious()) is None:
        element.getparent().text = text
    else:
        previous.tail = text


def is_too_deep(element: Any) -> bool:
    """Whether it nests further than any real formula, and than recursion may follow."""
    return element.find("/".join("*" * 100)) is not None


def is_inside(element: Any, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def is_in_page(element: Any) -> bool:
    """False once the element, or one around it, has been taken out."""
    return is_inside(element, "html")


def made(tag: str, attributes: dict[str, str] | None = None, text: str = "") -> Any:
    element = html.Element(tag, attributes or {})
    element.text = _printable(text)
    return element


def _printable(text: str) -> str:
    """Without the control characters that lxml reads in a page but refuses to write."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def replace(old: Any, new: Any) -> None:
    new.tail = old.tail
    old.getparent().replace(old, new)


def remove(element: Any) -> None:
    """Take an element out, and leave the text that follows it."""
    if element.getparent() is not None:
        element.drop_tree()
        element.tail = None
