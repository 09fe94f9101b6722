"""Footnotes whose marks lead to them: a short mark that names a target later in the page."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from vaultagent.sources.html.elements import dom
from vaultagent.sources.html.elements.note_marks import (
    NOTE_NAME,
    CitedNote,
    is_raised,
    label_in,
    whole_mark,
)

_POINTERS = ("aria-describedby", "aria-controls", "aria-details", "popovertarget", "for", "rid")
_NO_NOTE = re.compile(
    r"(?<![a-z])(eqn?|equation|fig(ure)?|table|thm|theorem|comment)(?![a-z])", re.I
)
_BACK_LINK = re.compile(r"(_?(?:ftnt?|edn|fn))_?ref(\W?\d+)")
_PAGE_PARTS = ("html", "body", "main", "article", "ol", "ul", "dl")
_PROSE = ("p", "ul", "ol", "blockquote", "pre", "dd", "figure", "table")
_LONGEST_NOTE = 10_000  # characters


def find(tree: Any) -> list[CitedNote]:
    pointers = list(_pointers(tree))
    if not pointers:
        return []
    places: dict[Any, int] = {}
    targets: dict[str | None, Any] = {}
    for at, element in enumerate(tree.iter()):
        places[element] = at
        for name in (element.get("id"), element.get("name") if element.tag == "a" else None):
            targets.setdefault(name, element)
    for pointer, _, name in pointers:
        # Pasted into an editor, a note loses its anchor and keeps its link back: `#_ftnref1`.
        if back := _BACK_LINK.fullmatch(name):
            targets.setdefault("".join(back.groups()), pointer)
    cited: dict[Any, CitedNote] = {}
    for pointer, label, name in pointers:
        target = targets.get(name, targets.get(f"user-content-{name}"))
        if target is None or places[target] <= places[pointer] or target.tag == "input":
            continue
        mark = whole_mark(pointer)
        if _cites(mark) and mark not in target.iterancestors():
            cited.setdefault(target, CitedNote(label, [], [])).marks.append(mark)
    bodies = _Bodies(cited)
    for target, note in cited.items():
        note.parts = bodies.of(target)
    return [note for target, note in cited.items() if note.parts and _is_note(note, target)]


def _pointers(tree: Any) -> Iterator[tuple[Any, str, str]]:
    """Each short mark, with its label and the name of what it points at."""
    for element in tree.iter("a", "sup", "button", "label", "span"):
        fragment = element.get("href", "").partition("#")[2]
        if fragment:
            named = [unquote(fragment)]
        elif element.tag == "span" and (len(element) > 1 or len(element.text or "") > 5):
            continue
        else:
            named = [v for k, v in element.items() if k in _POINTERS or k.startswith("data-")]
        if not named:
            continue
        text = element.text_content()
        label = label_in(text)
        if not label and len(text.strip()) < 2 and "noteref" in dom.names(element).replace("-", ""):
            label = "*"  # the style sheet numbers it
        elif (
            not label
            and len(text.split()) == 1
            and NOTE_NAME.match(fragment)
            and is_raised(element)
        ):
            label = "*"  # the author's name for it
        if label:
            yield from ((element, label, name.removeprefix("#")) for name in named if name)


def _cites(mark: Any) -> bool:
    """A mark follows what it is about. One that opens its line numbers a list or a page."""
    if dom.is_inside(mark, "pre", "nav"):
        return False
    return not dom.is_first(mark) or mark.getparent().tag not in ("li", "p", "div")


def _is_note(note: CitedNote, target: Any) -> bool:
    mark, first = note.marks[0], note.parts[0]
    text = " ".join(map(dom.text_of, note.parts))
    if not len(note.label) < len(text) < _LONGEST_NOTE or first.tag in ("figure", "pre"):
        return False
    named = " ".join(map(dom.names, (*mark.iter(), target, first))) + f" {target.get('name', '')}"
    if next(first.iter(*dom.HEADINGS), None) is not None and "footnote" not in named.lower():
        return False
    if first.tag == "table" and len(first.findall(".//tr")) > 1:
        return False
    if _NO_NOTE.search(f"{target.get('id', '')} {target.get('name', '')}"):
        return False
    opening = "".join(next(filter(str.strip, first.itertext()), "").split()[:1])
    signs = (
        is_raised(mark) or "[" in dom.text_of(mark) + dom.text_before(mark)[-1:],
        NOTE_NAME.search(named),
        _leads_back(note),
        first.tag in ("li", "aside") or label_in(opening) == note.label,
    )
    return sum(map(bool, signs)) >= 2


def _leads_back(note: CitedNote) -> bool:
    mark = note.marks[0]
    near = [*mark.iter(), *([] if mark.getprevious() is None else [mark.getprevious()])]
    homes = {one.get(name) for one in near for name in ("id", "name")} - {None, ""}
    links = (link for part in note.parts for link in part.iter("a"))
    return any(link.get("href", "").partition("#")[2] in homes for link in links)


class _Bodies:
    """Finds how far the note at each target reaches."""

    def __init__(self, cited: dict[Any, CitedNote]) -> None:
        self._cited = cited
        self._targets = Counter(
            one for target in cited for one in (target, *target.iterancestors())
        )
        firsts = (note.marks[0] for note in cited.values())
        self._citing = {one for mark in firsts for one in (mark, *mark.iterancestors())}
        self._runs: Counter[Any] = Counter()
        self._continued: set[Any] = set()  # lists in which a note has had several paragraphs

    def of(self, target: Any) -> list[Any]:
        if target.tag in _PAGE_PARTS or self._targets[target] > 1:
            return []
        start = target
        while start.tag != "li" and self._opens_parent(start):
            start = start.getparent()
        if start.tag in dom.HEADINGS or start.getparent().tag in dom.HEADINGS:
            return []
        if self._cited[target].marks[0] in start.iter():
            return []
        if start.tag in dom.BLOCK_TAGS:
            return [start, *self._continuation(start)]
        text = dom.text_of(start)
        follows_text = not dom.is_blank(dom.text_before(start).strip("[( "))
        if text and not label_in(text) and (follows_text or start.getparent() in self._citing):
            return [start]  # a sidenote, in the midst of its paragraph
        return [] if follows_text else self._run(start)

    def _opens_parent(self, element: Any) -> bool:
        """Whether the parent is this note's alone, and starts with it."""
        parent = element.getparent()
        if parent.tag in _PAGE_PARTS or self._targets[parent] > 1:
            return False
        if parent in self._citing and parent.tag != "li":
            return False
        before = parent.text or ""
        for count, sibling in enumerate(element.itersiblings(preceding=True)):
            if count > 2 or sibling.tag in dom.HEADINGS:
                return False
            before += sibling.text_content() + (sibling.tail or "")
        if element.tag in dom.BLOCK_TAGS and element.tag != "td" and len(parent) > 1:
            return not before.strip() and (
                parent.tag == "li" or bool(NOTE_NAME.search(dom.names(parent)))
            )
        return not before.strip(" \t\r\n\u00a0[(^↑") or bool(label_in(before))

    def _continuation(self, start: Any) -> list[Any]:
        """The paragraphs between this note and the next, or the text that its number heads."""
        is_number = not (text := dom.text_of(start)) or bool(label_in(text))
        parts: list[Any] = []
        for sibling in start.itersiblings():
            if sibling in self._targets and sibling not in self._citing:
                if parts:
                    self._continued.add(start.getparent())
                return parts
            if sibling in self._citing or not (sibling.tag in _PROSE or (is_number and not parts)):
                break
            parts.append(sibling)
        parent = start.getparent()
        goes_on = parent in self._continued or (
            parent not in self._citing and NOTE_NAME.search(dom.names(parent))
        )
        return parts if goes_on else parts[: int(is_number)]

    def _run(self, start: Any) -> list[Any]:
        """A note that is only some lines of a block. It is wrapped where it stands."""
        run, parent = [start], start.getparent()
        self._runs[parent] += 1
        for sibling in start.itersiblings():
            is_gap = sibling.tag == "br" == run[-1].tag and dom.is_blank(run[-1].tail)
            if sibling in self._targets or sibling in self._citing:
                break
            if sibling.tag in dom.BLOCK_TAGS:
                text = "".join(one.text_content() + (one.tail or "") for one in run).strip()
                if sibling.tag not in dom.HEADINGS and (not text or label_in(text)):
                    run.append(sibling)
                break
            if is_gap and self._runs[parent] == self._targets[parent]:  # nothing marks the last end
                break
            run.append(sibling)
        wrapper = dom.made("span")
        start.addprevious(wrapper)
        wrapper.extend(run)
        self._targets[wrapper] = 1
        # A bracket typed before a note's number belongs to that number.
        if (run[-1].tail or "").rstrip().endswith("["):
            run[-1].tail = run[-1].tail.rstrip()[:-1]
        dom.set_text_before(wrapper, dom.text_before(wrapper).rstrip().removesuffix("["))
        return [wrapper]
