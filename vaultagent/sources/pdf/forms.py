"""What was typed into a form or onto a page, set beside its label."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pypdfium2.raw as pdfium

from vaultagent.sources.pdf.lines import Face, PdfLine, PdfPage, main_face
from vaultagent.sources.pdf.text_layer import Turned

_MOST_LABELLED = 500  # on a page; further answers go by the form's own names for them
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (
    pdfium.FPDF_FORMFIELD_TEXTFIELD,
    pdfium.FPDF_FORMFIELD_COMBOBOX,
    pdfium.FPDF_FORMFIELD_LISTBOX,
)
_UNSHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13  # a flag of a text field
_BOXES = {True: "☒", False: "☐"}
_LABEL_REACH = 16  # how far a label may be from a tick box, or above a field


@dataclass(frozen=True)
class _Answer:
    value: str
    name: str  # the form's own name for the field
    left: float
    top: float
    right: float
    bottom: float


def filled_in(sheet: PdfPage, page: Any) -> PdfPage:
    pieces = list(sheet.pieces)
    face = main_face(pieces) if pieces else Face(10)
    for count, answer in enumerate(_answers(page)):
        label = _label(answer, pieces) if count < _MOST_LABELLED else None
        is_box = answer.value in _BOXES.values()
        name = label.text if label else answer.name
        if is_box or not name:
            text = f"{answer.value} {name}".strip()
        else:
            text = f"{name} {answer.value}" if name[-1] in ":?," else f"{name}: {answer.value}"
        if label:
            pieces[pieces.index(label)] = replace(label, text=text, is_field=True)
        else:
            baseline = min(answer.bottom, answer.top + 1.2 * face.size)
            pieces.append(
                PdfLine(text, answer.left, answer.right, baseline, face, len(pieces), is_field=True)
            )
    return replace(sheet, pieces=pieces)


def _label(answer: _Answer, pieces: list[PdfLine]) -> PdfLine | None:
    """The nearest text after a tick box, else before the field, else above it, else below."""
    free = [piece for piece in pieces if not piece.is_field]
    level = [one for one in free if answer.top <= one.baseline - one.size / 3 <= answer.bottom]
    after = [one for one in level if -2 < one.left - answer.right < _LABEL_REACH]
    if after and answer.value in _BOXES.values():
        return after[0]
    stacked = [one for one in free if abs(one.left - answer.left) < _LABEL_REACH]
    above = [one for one in stacked if -one.size < answer.top - one.baseline < _LABEL_REACH]
    below = [one for one in stacked if 0 < one.baseline - answer.bottom < _LABEL_REACH]
    before = [one for one in level if one.left < answer.left]
    if before:
        return max(before, key=lambda one: one.right)
    return max(above or below, key=lambda one: one.baseline, default=None)


def _answers(page: Any) -> Iterator[_Answer]:
    turned, box = Turned(page.get_bbox()), pdfium.FS_RECTF()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        value, name = _value_and_name(page.formenv, annotation)
        is_shown = not pdfium.FPDFAnnot_GetFlags(annotation) & _UNSHOWN
        pdfium.FPDFAnnot_GetRect(annotation, box)
        pdfium.FPDFPage_CloseAnnot(annotation)
        if value and is_shown:
            left, top = turned.place(min(box.left, box.right), max(box.top, box.bottom))
            right, bottom = turned.place(max(box.left, box.right), min(box.top, box.bottom))
            yield _Answer(value, name, left, top, right, bottom)


def _value_and_name(form: Any, annotation: Any) -> tuple[str, str]:
    subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    if subtype == pdfium.FPDF_ANNOT_FREETEXT:
        return _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents"), ""
    if subtype != pdfium.FPDF_ANNOT_WIDGET:
        return "", ""
    if not form:  # the file has lost its list of fields, and each still holds its value
        value = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"V")
        return value, _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"T")
    name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, form, annotation)
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _TICKED:
        return _BOXES[bool(pdfium.FPDFAnnot_IsChecked(form, annotation))], name
    if kind not in _TYPED or pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        return "", ""
    chosen = [
        _string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, option)
        for option in range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
        if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, option)
    ]
    return ", ".join(chosen) or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation), name


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """PDFium first tells a string's length, and then fills a buffer with it."""
    length = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(length)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), length)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())
