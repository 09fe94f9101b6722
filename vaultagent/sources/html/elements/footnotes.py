"""Footnotes of every form, as an empty mark in the text and a body out of the page's flow."""

import re
from typing import Any

from vaultagent.sources.html.elements import dom, linked_notes, numbered_notes, sidenotes
from vaultagent.sources.html.elements.note_marks import CitedNote, put_mark, tidy

_LAYOUT = ("li", "table", "tr", "td", "dd", "dt", "aside", "footer", "small")
_NAMED = re.compile("(foot|side|margin)-?(note|def)", re.IGNORECASE)
_LONGEST_HEADING = 50
_TELLING = 12  # letters; a shorter text may be the same as a note's by chance


def rewrite(tree: Any, classes: dom.Classes) -> None:
    store = dom.made("template")
    labels: dict[str, str] = {}  # the page's own label for each of ours
    linked = linked_notes.find(tree)
    _take(linked, store, labels)
    _take(sidenotes.find(tree, classes), store, labels)
    if not linked:  # what is left of a list no longer has its numbers
        _take(numbered_notes.find(tree), store, labels)
    if not labels:
        return
    _drop_copies(classes, store)
    if tree.find("head") is None:
        tree.insert(0, dom.made("head"))
    marks = [span for root in (tree, store) for span in root.iter("span") if span.get(dom.MARK)]
    tree.find("head").append(store)
    own = list(labels.values())
    if not all(label.isascii() and label.isdigit() for label in own) or len(set(own)) < len(own):
        in_order = dict.fromkeys([*(mark.get(dom.MARK) for mark in marks), *labels])
        labels = {key: str(number) for number, key in enumerate(in_order, 1)}
    for attribute, elements in ((dom.MARK, marks), (dom.NOTE, store)):
        for element in elements:
            element.set(attribute, labels.get(element.get(attribute), ""))


def _take(notes: list[CitedNote], store: Any, labels: dict[str, str]) -> None:
    keys = [str(number) for number, _ in enumerate(notes, len(labels))]
    for key, note in zip(keys, notes, strict=True):
        labels[key] = note.label
        for mark in note.marks:
            if mark.getparent() is not None:
                put_mark(mark, key)
    homes: dict[Any, Any] = {}  # each block that held notes, and what stood before its first
    for key, note in zip(keys, notes, strict=True):
        body = dom.made("div", {dom.NOTE: key})
        homes.setdefault(note.parts[0].getparent(), note.parts[0].getprevious())
        for part in note.parts:
            dom.remove(part)
            part.attrib.clear()  # a sidenote is often hidden until it is asked for
            for layout in list(part.iter("table", "tr", "td")) if part.tag == "table" else [part]:
                layout.tag = "div" if layout.tag in _LAYOUT else layout.tag
            body.append(part)
        tidy(body, note.label)
        store.append(body)
    for home, before in homes.items():
        _drop_heading(home, before)


def _drop_heading(home: Any, before: Any) -> None:
    """Remove the "Notes" that has no notes under it any more."""
    if home is None:
        return
    while home.tag != "body" and home.getparent() is not None and not _has_text(home):
        home, before = home.getparent(), home.getprevious()
    while before is not None and not _has_text(before):
        before = before.getprevious()
    if before is None:
        return
    # A wiki wraps each heading together with a link to edit it.
    is_wrapped = len(before) and before[0].tag in dom.HEADINGS and before.find("p") is None
    heading = before[0] if is_wrapped and len(dom.text_of(before)) < _LONGEST_HEADING else before
    if numbered_notes.is_notes_heading(heading):
        following = next(filter(_has_text, before.itersiblings()), None)
        if following is None or following.tag not in ("ol", "ul", "p"):
            dom.remove(before)


def _has_text(element: Any) -> bool:
    return any(text.strip() for text in element.itertext())


def _drop_copies(classes: dom.Classes, store: Any) -> None:
    """A page may give each note twice: in the margin for wide screens, and again at the foot."""
    known = {key for key in map(_letters, store) if len(key) >= _TELLING}
    homes: dict[Any, Any] = {}
    for element in filter(dom.is_in_page, classes.matching(_NAMED)):
        for copy in (element, *element.findall("li"), *element.findall("ol/li")):
            if _letters(copy) in known and copy.find(f".//*[@{dom.MARK}]") is None:
                homes.setdefault(copy.getparent(), copy.getprevious())
                dom.remove(copy)
    for home, before in homes.items():
        _drop_heading(home, before)


def _letters(element: Any) -> str:
    return re.sub(r"[\W\d_]+", "", element.text_content())
