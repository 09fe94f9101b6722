"""Notes that stand where they are cited: in the margin, behind a toggle, or in an attribute."""

import re
from itertools import islice
from typing import Any

from lxml import html

from vaultagent.sources.html.elements import dom
from vaultagent.sources.html.elements.note_marks import CitedNote, label_in

_NAMED = re.compile(r"(foot|side|margin)[-_]?note|ltx_note\b|^refbody$", re.I)
_ATTRIBUTES = ("data-footnote", "data-note", "data-content", "data-tippy-content", "title")
_SHORTEST = 4  # characters; less is a mark


def find(tree: Any, classes: dom.Classes) -> list[CitedNote]:
    notes = []
    taken: set[Any] = set()
    for element in [*classes.matching(_NAMED), *tree.iter("d-footnote")]:
        if element.tag in dom.BLOCK_TAGS - {"aside"} or not dom.is_in_page(element):
            continue
        if element.tag == "html" or taken.intersection(element.iterancestors()):
            continue
        if note := _in_attribute(element) or _in_place(element):
            taken.add(element)
            notes.append(note)
    return notes


def _in_attribute(mark: Any) -> CitedNote | None:
    label = label_in(mark.text_content())
    text = next(filter(None, map(mark.get, _ATTRIBUTES)), "")
    if not label or len(text.split()) < 3 or len(mark.get("href", "")) > 1:
        return None
    return CitedNote(
        label, [mark], [html.fragment_fromstring(f"<div>{text}</div>", create_parent=True)]
    )


def _in_place(element: Any) -> CitedNote | None:
    text = dom.text_of(element)
    if len(text) < _SHORTEST or label_in(text) or element.tag in ("a", "label", "button"):
        return None
    if any(child.get(dom.MARK) for child in element[:1]) and dom.is_blank(element.text):
        return None  # it wraps a mark that has been found already
    if _is_copy(element):
        dom.remove(element)
        return None
    toggles = []
    previous = element
    while (previous := dom.just_before(previous)) is not None and _is_toggle(previous):
        toggles.append(previous)
    before = toggles[-1] if toggles else element
    is_alone = dom.is_first(before) and element.getparent().tag in dom.BLOCK_TAGS
    if is_alone or (element.tag == "aside" and not toggles):
        return None  # a note at the foot, or small print, which nothing here cites
    numbers = [*map(dom.text_of, toggles), *islice(element.itertext(), 3)]
    label = next((number for number in map(label_in, numbers) if number.isdigit()), "*")
    for toggle in [*toggles, *element.iter("label", "button")]:
        dom.remove(toggle)
    for span in element.findall("span"):
        span.attrib.pop("style", None)  # the text is hidden until its number is clicked
    mark = dom.made("span")
    element.addprevious(mark)
    return CitedNote(label, [mark], [element])


def _is_copy(element: Any) -> bool:
    """Whether it only shows, beside its mark, a note that has been found at the foot."""
    previous = dom.just_before(element)
    if previous is not None and previous.tag == "input":
        previous = dom.just_before(previous)
    if previous is None or element.tag == "aside" or "margin" in element.get("class", ""):
        return False
    return any(one.get(dom.MARK) for one in previous.iter())


def _is_toggle(element: Any) -> bool:
    text = element.text_content().strip()
    if element.tag in ("input", "label", "button"):
        return len(text) < _SHORTEST or bool(label_in(text))
    return element.tag in ("sup", "a", "span") and bool(label_in(text))
