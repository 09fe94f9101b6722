"""What the mark of a footnote looks like, in the text and again at the head of its note."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from vaultagent.sources.html.elements import dom

NOTE_NAME = re.compile(
    r"(?<![a-z])(fn(ref)?|ftnt?|edn|notes?|notas?|cite|bib\w*|refs?|references?)(?![a-z])"
    r"|foot-?(note|ref|def)|(end|side|margin)-?note|noteref",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"[\[({]? ?(?:(?:foot)?note|nota|nb|fn|n)?\.? ?"
    r"(\d{1,4}[a-z]?|[a-zA-Z]|[ivx]{2,5}|[*†‡§◊±∆Δ]{1,3}) ?[\])}]?[.:,]?",
    re.IGNORECASE,
)
_RAISED = re.compile(r"vertical-align:\s*super")
_BACK = re.compile(r"\W*((go |jump )?(back|return|up)( \w+){0,4}|volver( \w+){0,3})?\W*", re.I)
_AROUND_A_NUMBER = "[]().:^↑ \t\r\n\u00a0"
_FIGURES = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_OPENING = re.compile(r"\s*+[\[(]?([\w*†‡§]{0,5})(?:[\])^↑]|[.:](?=\s)|\s(?=[A-Z]))")
_RAISED_OPENING = re.compile(r"\s*+([⁰¹²³⁴-⁹]+)")
_LONGEST_LABEL = 16


@dataclass(eq=False)
class CitedNote:
    """A footnote as the page has it: where it is cited, and the elements that are its text."""

    label: str
    marks: list[Any]
    parts: list[Any]


def label_in(text: str) -> str:
    """The 3 of "3", "[3]", "³" or "note 3", or nothing if the text is no mark."""
    text = text.strip().strip("\u200b\u2060")
    if len(text) > _LONGEST_LABEL:
        return ""
    match = _LABEL.fullmatch(unicodedata.normalize("NFKC", text))
    return match[1] if match else ""


def whole_mark(element: Any) -> Any:
    """The outermost inline element that holds the mark and nothing else."""
    text = dom.text_of(element).strip("[]() ")
    while (parent := element.getparent()).tag not in dom.BLOCK_TAGS and len(parent) <= 3:
        if parent.getparent() is None or dom.text_of(parent).strip("[]() ") != text:
            break
        if parent.find(".//img") is not None or any(one.get(dom.MARK) for one in parent):
            break
        element = parent
    return element


def is_raised(mark: Any) -> bool:
    around = [*mark.iter(), mark.getparent()]
    return any(one.tag == "sup" or _RAISED.search(one.get("style", "")) for one in around)


def put_mark(mark: Any, label: str) -> None:
    """Stand the canonical mark in place of the page's, and of any brackets typed around it."""
    before, after = dom.text_before(mark), mark.tail or ""
    if before.endswith("[") and after.startswith("]"):
        before, after = before[:-1], after[1:]
    previous = mark.getprevious()
    if previous is not None and previous.get(dom.MARK) and before.strip() in (",", ";"):
        before = ""
    dom.set_text_before(mark, before)
    mark.tail = after
    dom.replace(mark, dom.made("span", {dom.MARK: label}))


def tidy(body: Any, label: str) -> None:
    """Take from a note its own number, and the links that lead back to its marks."""
    for link in list(body.iter("a")):
        if _leads_back(link, label):
            dom.remove(link)
    for element in list(body.iter("span", "sup")):
        if re.search("backlink|backref", element.get("class", "")):
            dom.remove(element)
    _strip_label(body, label)


def _leads_back(link: Any, label: str) -> bool:
    address, hashed, fragment = link.get("href", "").partition("#")
    if not hashed or (address and not NOTE_NAME.search(fragment)):
        return False
    text = dom.text_of(link).strip("↩\ufe0e\ufe0f")
    if not (number := label_in(text)):
        return bool(_BACK.fullmatch(text))
    # A note that is cited several times has a numbered or lettered link to each place.
    return number == label or "ref" in fragment or not dom.text_before(link).strip(" (,^\n")


def _strip_label(body: Any, label: str) -> None:
    """The number may be given twice, and in pieces: "[", "1", "]"."""
    for text in body.xpath(f".//text()[not(parent::*[@{dom.FORMULA}])]"):
        is_number = text.translate(_FIGURES).strip(_AROUND_A_NUMBER).lower() in (
            "",
            label.lower(),
            "footnote",
        )
        opening = _OPENING.match(text) or _RAISED_OPENING.match(text)
        if is_number:
            rest = ""
        elif opening and opening[1].translate(_FIGURES) in ("", label):
            rest = text[opening.end() :]
        else:
            return
        setattr(text.getparent(), "tail" if text.is_tail else "text", rest)
        if rest:
            return
