"""Footnotes with no links: a raised number in the text, and the same number at a note's head."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from vaultagent.sources.html.elements import dom
from vaultagent.sources.html.elements.note_marks import NOTE_NAME, CitedNote, label_in

NOTES_HEADING = re.compile(
    r"\W*((foot|end|side)? ?notes?( (and|&) references)?|references?|sources|citations"
    r"|notas?( al (pie|final)( de página)?| a pie de página| y referencias)?"
    r"|referencias|fuentes)\W*",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"\s*+(\[\d{1,3}\]|\(\d{1,3}\)|\d{1,3}[.):]|[*†‡]{1,3}|[⁰¹²³⁴-⁹]++)\s*+(?=\D)"
)
_TYPED_MARK = re.compile(r"(?<=\S)( ?\[\d{1,3}\]|(?<![\d\s])[⁰¹²³⁴-⁹]{1,3})")
_SEVERAL = re.compile(r"\d{1,3}(, ?\d{1,3})+")
_TYPED = ("[", *"¹²³⁴⁵⁶⁷⁸⁹")  # how the numbers of notes start when they have no markup
_UNIT = re.compile(r"(?<![^\W\d])([kcdm]?m|ft|in|mi|[^\W\d])$|(?<![\d.,])10$")
_PROSE = ("p", "ul", "ol", "blockquote", "pre")


def find(tree: Any) -> list[CitedNote]:
    raised = {
        label_in(part) for sup in tree.iter("sup") for part in sup.text_content().split(",")
    } - {""}
    openings = ((p.text or "").lstrip() for p in tree.iter("p"))
    if not raised and not any(opening.startswith(("[1]", "¹")) for opening in openings):
        return []
    heads = dict(_heads(tree, raised))
    if not heads:
        return []
    _part_lists(tree, set(heads.values()))
    if any(dom.text_of(head).startswith(_TYPED) for head in heads):
        _raise_typed(tree)
    notes: list[CitedNote] = []
    waiting: dict[str, list[Any]] = defaultdict(list)
    for element in tree.iter("sup", "p", "li", "div"):
        if label := heads.get(element):
            marks = waiting.pop(label, [])
            # A power looks like a mark, so one after a figure counts only when it is its turn.
            sure = [mark for mark in marks if not dom.text_before(mark)[-1:].isdigit()]
            if label == str(len(notes) + 1) or not label.isdigit():
                sure = sure or marks[:1]
            elif not notes:
                continue
            if sure:
                notes.append(CitedNote(label, sure, [element]))
        elif element.tag == "sup" and (label := _cited(element)):
            waiting[label].append(element)
    _continue(notes, heads)
    return notes


def _cited(sup: Any) -> str:
    label = label_in(sup.text_content())
    if not label or dom.is_first(sup) or dom.is_inside(sup, "pre", "code"):
        return ""
    is_power = dom.text_of(sup).isalnum() and label != "1"
    return "" if is_power and _UNIT.search(dom.text_before(sup)[-4:]) else label


def _heads(tree: Any, raised: set[str]) -> Iterator[tuple[Any, str]]:
    """Each element that may open a note, with its label."""
    apart: set[Any] = set()  # the blocks in which a rule or a heading has announced notes
    for element in list(tree.iter("p", "div", "ol", "ul", "hr", *dom.HEADINGS)):
        parent = element.getparent()
        if element.tag == "hr" or is_notes_heading(element):
            apart.add(parent)
        elif element.tag in dom.HEADINGS:
            apart.discard(parent)
        elif element.tag == "ol" and _lists_notes(element, raised):
            start = element.get("start", "")
            first = int(start) if re.fullmatch("[0-9]{1,4}", start) else 1
            for number, item in enumerate(element.findall("li"), first):
                yield item, str(number)
        elif element.tag in ("ol", "ul"):
            yield from ((li, label) for li in element if (label := _opening(li, announced=False)))
        elif element.tag == "p" or not any(child.tag in dom.BLOCK_TAGS for child in element):
            announced = parent in apart or _is_set_apart(element) or _is_set_apart(parent)
            if _opening(element, announced):
                lines = _lines(element, announced)
                yield from ((line, _opening(line, announced)) for line in lines)


def _lists_notes(listing: Any, raised: set[str]) -> bool:
    """Whether the list's own numbers are those of notes."""
    if any(_opening(item, announced=False) for item in listing):
        return False
    if _is_set_apart(listing) or "↩" in listing.text_content():
        return True
    numbers = {str(number) for number in range(1, len(listing) + 1)}
    return listing.getnext() is None and len(numbers) > 1 and numbers <= raised


def is_notes_heading(element: Any) -> bool:
    if element.tag not in (*dom.HEADINGS, "p", "div", "b", "strong", "summary") or len(element) > 2:
        return False
    if any(child.tag in dom.BLOCK_TAGS for child in element):
        return False
    return bool(NOTES_HEADING.fullmatch(element.text_content()[:60]))


def _is_set_apart(element: Any) -> bool:
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        return False
    if previous is None:
        previous = parent.getprevious()
    named = f"{dom.names(element)} {dom.names(parent)}"
    if parent.tag == "aside" or re.search(r"(foot|end|side)-?note|references|notas", named, re.I):
        return True
    return previous is not None and (previous.tag == "hr" or is_notes_heading(previous))


def _opening(block: Any, announced: bool) -> str:
    """The label that a block starts with. A plain "1." is one only among announced notes."""
    first = block
    while dom.is_blank(first.text) and len(first) and first.tag != "sup":
        first = first[0]
    if first.tag == "sup":
        return label_in(first.text_content())
    text = first.text or ""
    if first is not block and (label := label_in(text)) and not label.isalpha():
        is_marked = first.tag in ("b", "strong") and text.strip() == label
        return (
            label
            if announced or is_marked or "[" in text or NOTE_NAME.search(dom.names(first))
            else ""
        )
    match = _OPENING.match(text)
    return label_in(match[1]) if match and (announced or match[1].startswith(_TYPED)) else ""


def _lines(block: Any, announced: bool) -> list[Any]:
    """The block, split where a line after a <br> opens another note."""
    if block.find("br") is None:
        return [block]
    lines = [dom.made("p", text=block.text or "")]
    block.text = None
    for child in list(block):
        if child.tag == "br":
            lines.append(dom.made("p", text=child.tail or ""))
            block.remove(child)
        else:
            lines[-1].append(child)
    block.tag = "div"
    block.extend(lines)
    return [line for line in lines if _opening(line, announced)]


def _part_lists(tree: Any, labels: set[str]) -> None:
    """Make a mark of each number in a raised "1, 2"."""
    for sup in list(tree.iter("sup")):
        numbers = re.findall(r"\d+", sup.text or "")
        if not len(sup) and _SEVERAL.fullmatch(sup.text or "") and labels.issuperset(numbers):
            for number in numbers[:-1]:
                sup.addprevious(dom.made("sup", text=number))
                sup.getprevious().tail = ","
            sup.text = numbers[-1]


def _raise_typed(tree: Any) -> None:
    """Make "[1]" or "¹" in the text an element, as other marks are."""
    for text in filter(_TYPED_MARK.search, tree.xpath("//body//text()")):
        owner = text.getparent()
        holder = owner.getparent() if text.is_tail else owner
        if holder.tag in ("code", "pre", "sup", "a", "script", "style") or holder.get(dom.FORMULA):
            continue
        opening, *rest = _TYPED_MARK.split(text)
        marks = [dom.made("sup", text=label) for label in rest[::2]]
        for mark, tail in zip(marks, rest[1::2], strict=True):
            mark.tail = tail
        if text.is_tail:
            owner.tail = opening
            for mark in reversed(marks):
                owner.addnext(mark)
        else:
            owner.text = opening
            owner[:0] = marks


def _continue(notes: list[CitedNote], heads: dict[Any, str]) -> None:
    """Add the paragraphs up to the next note. The last has more only if another one had."""
    citing = {one for note in notes for mark in note.marks for one in mark.iterancestors()}
    continued = False
    for note in notes:
        parts, reaches_next = [], False
        for sibling in note.parts[0].itersiblings():
            reaches_next = sibling in heads
            if reaches_next or sibling.tag not in _PROSE or sibling in citing:
                break
            parts.append(sibling)
        if reaches_next or (continued and note is notes[-1]):
            note.parts += parts
            continued = continued or bool(parts)
