"""The short lines around a page's heading, where its own author and date are written.

A name or a date anywhere else belongs to a comment, a testimonial or another article.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

_ELSEWHERE = re.compile(
    r"(?<![a-z])(comments?|comentarios?|testimoni\w+|reviews|reseñas?|related|relacionad\w+"
    r"|recommended|sidebar|breadcrumbs?|captions?|credits?|teaser|promo|trending|menu|masthead"
    r"|(more|recent|latest|popular|other)[-_](posts|stories|articles))(?![a-z])"
)
_APART = {"nav", "aside", "blockquote", "figcaption", "form", "script", "style", "svg", "noscript"}
_PROSE_CHARACTERS = 110
_LINE_CHARACTERS = 160
_ELEMENTS_AFTER = 250
_ELEMENTS_BEFORE = 25
_LINES_AFTER = 40


@dataclass(frozen=True)
class BylinePart:
    element: Any
    text: str
    marks: str  # its class and the like, in lower case
    lead: str  # the words just before it, such as "Updated"


def byline_of(heading: Any) -> list[BylinePart]:
    """The elements under the heading, then those just over it, then those in the article's foot."""
    if heading is None:
        return []
    holders = list(heading.iterancestors())
    article = next((one for one in holders if one.tag == "article"), None)
    found = list(islice(_until_prose(_after(heading)), _LINES_AFTER))
    for holder in [heading, *holders[:2]]:
        if holder is article or holder.getparent() is None or holder.getparent().tag == "body":
            break
        above = islice(holder.itersiblings("*", preceding=True), 3)
        inner = (one for top in above if top.tag not in ("header", "article") for one in _own(top))
        found += filter(None, map(_part, islice(inner, _ELEMENTS_BEFORE)))
    for foot in () if article is None else article.findall("footer")[:1]:
        found += filter(None, map(_part, islice(_own(foot), _ELEMENTS_BEFORE)))
    return found


def _after(heading: Any) -> Iterator[Any]:
    for holder in (heading, *heading.iterancestors()):
        if holder.tag == "article":
            return
        for sibling in holder.itersiblings("*"):
            yield from _own(sibling)


def _own(element: Any) -> Iterator[Any]:
    """An element and those inside it, less the parts that are not about the article itself."""
    waiting = [element]
    while waiting:
        one = waiting.pop()
        is_apart = one.tag in _APART or one.get("hidden") is not None
        if not is_apart and not _ELSEWHERE.search(_classes(one)) and not _is_teaser(one):
            yield one
            waiting += one.iterchildren("*", reversed=True)


def _classes(element: Any) -> str:
    names = f"{element.get('class', '')} {element.get('id', '')}".lower().split()
    # "has-sidebar" and "tag-reviews" describe the page, and not this element.
    return " ".join(n for n in names if not re.search(r"(^|[-_])(has|with|no|tag|category)[-_]", n))


def _is_teaser(element: Any) -> bool:
    return element.tag in ("article", "li") and bool(element.xpath("(.//h2 | .//h3)//a[@href]"))


def _until_prose(elements: Iterator[Any]) -> Iterator[BylinePart]:
    """A standfirst may come before the byline, so the second long paragraph ends the search."""
    paragraphs = 0
    for element in islice(elements, _ELEMENTS_AFTER):
        if element.tag == "p" and len(element.text_content().strip()) > _PROSE_CHARACTERS:
            paragraphs += 1
        is_section = element.tag in ("h2", "h3") and (paragraphs or element.find("a") is not None)
        if paragraphs > 1 or is_section or element.tag == "table":
            return
        if part := _part(element):
            yield part


def _part(element: Any) -> BylinePart | None:
    pieces = list(islice(element.itertext(), 80))
    text = " ".join(" ".join(pieces).split()) or element.get("content", "")
    if not text or len(text) > _LINE_CHARACTERS or len(pieces) == 80:
        return None
    names = ("class", "rel", "itemprop", "data-testid")
    marks = " ".join(element.get(name, "") for name in names).lower()
    return BylinePart(element, text, marks, _lead(element))


def _lead(element: Any) -> str:
    for one in (element, *islice(element.iterancestors(), 2)):
        previous, parent = one.getprevious(), one.getparent()
        if previous is not None:
            text = f"{' '.join(islice(previous.itertext(), 80))} {previous.tail or ''}"
        else:
            text = "" if parent is None else parent.text or ""
        if text.strip():
            return " ".join(text[-200:].split())[-40:]
    return ""
