"""A page's own glyphs, gathered into pieces of lines."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, islice, pairwise
from typing import Any

import pypdfium2.raw as pdfium

from vaultagent.sources.pdf import right_to_left
from vaultagent.sources.pdf.lines import Face, PdfLine, PdfPage, with_even_sizes
from vaultagent.sources.pdf.shapes import Rules, Shape, with_drawn_bullets

_WIDE_GAP = 0.8  # of the font's size: more than a space, and less than a gutter
_SPACE, _WORD_SPACE = 0.15, 0.21
_RIM = 0.07  # of the page, where sideways text is a stamp
_ROWS_NEAR = 12  # times the font's size
_WATERMARK = 20  # points
_MOST_SHAPES = 1000  # that are looked at on a page
_FIXED_PITCH, _ITALIC, _FORCE_BOLD = 1, 1 << 6, 1 << 18  # flags of a font descriptor
_BOLD_NAME = re.compile(r"(?i:bold|black|heavy|demi|-medi(?!um))|BX|CMB\d|[TO]BI?$|[-.]Bd?$")
_ITALIC_NAME = re.compile(r"(?i:ital|obli|slant)|(TI|SL)\d|[TO]B?I$|It$")
_MONOSPACED_NAME = re.compile(
    r"(?i:mono(?!type)|courier|consol|menlo|nimbusmon|code)|TT\d{1,4}$|xb?tt$"
)
_MATH_NAME = re.compile(r"(?i:math)|CM(MI|SY|EX)|MSBM|MT(MI|SY)|[tp]x(mi|sy|ex)")
_MATH_LETTERS = re.compile("[\U0001d400-\U0001d7ff]+")  # which no search would find
_RAISED = dict(zip("0123456789+-−=()ni∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ*", strict=True))
_RAISED_LETTERS = dict(zip("abcdefo", "ᵃᵇᶜᵈᵉᶠᵒ", strict=True))
_LOWERED = dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))
_STAYS_ON_THE_LINE = re.compile(r"st|nd|rd|th|er|\W+")  # ordinals and marks
# Older TeX fonts draw an accent as a glyph of its own, before its letter.
_ACCENTS = dict(zip("´`¨˜ˆ¸ˇ", "\u0301\u0300\u0308\u0303\u0302\u0327\u030c", strict=True))
_SPELLED = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    **dict.fromkeys((0x02, 0xAD, 0xFFFE), "-"),  # PDFium's marks for a hyphen that ends a line
    **dict.fromkeys((0xF0B7, 0xF0A7, 0xF0D8, 0xF0FC, 0xF076), "•"),  # from Word's symbol fonts
}
# TeX's bitmap fonts, which have no names, and its large operators give codes of their own.
_TEX_CODES = {
    **dict(enumerate(("ff", "fi", "fl", "ffi", "ffl"), 0x1B)),
    0x0F: "•",
    0x88: "•",
    0x10: "“",
    0x11: "”",
    0x15: "–",
    0x16: "—",
}
_TEX_OPERATORS = dict(zip("PXQYRZ", "∑∑∏∏∫∫", strict=True))


@dataclass(frozen=True, slots=True)
class Turned:
    """A page, turned anticlockwise by so many quarters that its text is upright."""

    box: tuple[float, float, float, float]  # left, bottom, right, top
    quarters: int = 0

    @property
    def height(self) -> float:
        left, bottom, right, top = self.box
        return right - left if self.quarters % 2 else top - bottom

    def place(self, x: float, y: float) -> tuple[float, float]:
        left, bottom, right, top = self.box
        match self.quarters:
            case 1:
                return y - bottom, x - left
            case 2:
                return right - x, y - bottom
            case 3:
                return top - y, right - x
        return x - left, top - y

    def extent(self, rectangle: Any) -> tuple[float, float]:
        """Where a rectangle starts and ends along a line."""
        one, _ = self.place(rectangle.left, rectangle.bottom)
        other, _ = self.place(rectangle.right, rectangle.top)
        return (one, other) if one < other else (other, one)


@dataclass(slots=True)
class _Glyph:
    text: str
    left: float
    right: float
    baseline: float
    face: Face
    quarters: int | None  # the direction of its line; None on a slant, as a watermark is
    after_space: bool
    after_break: bool  # PDFium sees a new line, as it may between any two letters of a table


def read(page: Any) -> PdfPage:
    """Large text on a slant is a watermark, and sideways text along the page's rim a stamp."""
    text_page = page.get_textpage()
    glyphs = list(_glyphs(text_page, page.get_bbox()))
    text_page.close()
    directions = Counter(glyph.quarters for glyph in glyphs if glyph.quarters is not None)
    turned = Turned(page.get_bbox(), max(directions, key=directions.__getitem__, default=0))
    main, height = turned.quarters, turned.height
    upright = [one for one in glyphs if one.quarters == main and 0 <= one.baseline <= height]
    stamp = "".join(_spaced(glyph) for glyph in glyphs if glyph.quarters != main)
    shapes = list(_shapes(page, turned))
    found = with_drawn_bullets(_pieces(upright, Rules(shapes)), shapes)
    sideways = []
    for quarters in sorted(directions.keys() - {main}):
        side = Turned(turned.box, quarters).height
        within = (one for one in glyphs if _RIM * side < one.baseline < (1 - _RIM) * side)
        sideways.append(_pieces([one for one in within if one.quarters == quarters], Rules()))
    return PdfPage(height, found, stamp, sideways, _slanted(glyphs))


def _slanted(glyphs: Sequence[_Glyph]) -> str:
    small = [one for one in glyphs if one.quarters is None and one.face.size < _WATERMARK]
    for last, glyph in pairwise(small):
        step = math.dist((last.left, last.baseline), (glyph.left, glyph.baseline))
        glyph.after_space |= glyph.after_break and step > 1.2 * glyph.face.size
    return _text(small, 0, 0)


def _pieces(glyphs: Sequence[_Glyph], rules: Rules) -> list[PdfLine]:
    if right_to_left.LETTER.search("".join(glyph.text for glyph in glyphs)):
        glyphs = list(_by_place(glyphs))
    runs = _parted_at_cells(list(_runs(_with_accents(glyphs), rules)))
    pieces = (_piece(run, drawn) for drawn, run in enumerate(runs))
    return with_even_sizes([piece for piece in pieces if piece.text])


def _by_place(glyphs: Sequence[_Glyph]) -> Iterator[_Glyph]:
    """Put each line with Hebrew or Arabic in it from left to right, and marks on their letters."""
    lines: list[list[_Glyph]] = []
    for glyph in glyphs:
        if not lines or abs(glyph.baseline - lines[-1][0].baseline) > 0.75 * glyph.face.size:
            lines.append([])
        lines[-1].append(glyph)
    for line in lines:
        letters = [one for one in line if not unicodedata.combining(one.text[0])]
        if not any(right_to_left.LETTER.match(one.text) for one in letters):
            yield from line
            continue
        letters.sort(key=lambda one: one.left + one.right)
        starts = [one.left for one in letters]
        for mark in (one for one in line if unicodedata.combining(one.text[0])):
            letters[
                max(0, bisect_right(starts, (mark.left + mark.right) / 2) - 1)
            ].text += mark.text
        reached = letters[0].left
        for _, alike in groupby(letters, lambda one: (one.left, one.right)):
            first, *others = alike  # several, if they are drawn as one
            first.text = right_to_left.ligature(first.text + "".join(one.text for one in others))
            first.after_space = first.left - reached > _WORD_SPACE * first.face.size
            reached = max(reached, first.right)
            yield first


def _shapes(page: Any, turned: Turned) -> Iterator[Shape]:
    for path in islice(page.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=1), _MOST_SHAPES):
        left, bottom, right, top = path.get_bounds()
        (x, y), (other_x, other_y) = turned.place(left, top), turned.place(right, bottom)
        yield Shape(min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y))


def _glyphs(text_page: Any, box: tuple[float, float, float, float]) -> Iterator[_Glyph]:
    handle, rectangle = text_page.raw, pdfium.FS_RECTF()
    x, y = ctypes.c_double(), ctypes.c_double()
    drawn_by, after_space, after_break = None, False, False
    for index in range(text_page.count_chars()):
        code = pdfium.FPDFText_GetUnicode(handle, index)
        text = _SPELLED.get(code) or chr(min(code, 0x10FFFF))
        if text.isspace() and code not in _TEX_CODES:
            after_space = after_space or text not in "\r\n"
            after_break = True
            continue
        text_object = bytes(pdfium.FPDFText_GetTextObject(handle, index))
        if text_object != drawn_by:
            drawn_by = text_object
            face, quarters = _setting(handle, index)
            turned = Turned(box, quarters or 0)
            pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
            _, baseline = turned.place(x.value, y.value)
        if not face.name:
            text = _TEX_CODES.get(code, text)
        elif face.mathematical and "EX" in face.name.upper():
            text = _TEX_OPERATORS.get(text, text)
        pdfium.FPDFText_GetLooseCharBox(handle, index, rectangle)
        left, right = turned.extent(rectangle)
        yield _Glyph(text, left, right, baseline, face, quarters, after_space, after_break)
        after_space = after_break = False


def _setting(handle: Any, index: int) -> tuple[Face, int | None]:
    """A glyph's face, and the direction of its line."""
    matrix, flags, buffer = pdfium.FS_MATRIX(), ctypes.c_int(), ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetMatrix(handle, index, matrix)
    pdfium.FPDFText_GetFontInfo(handle, index, buffer, len(buffer), flags)
    size = abs(pdfium.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    if not 1 <= size < 1000:  # a bitmap font has its scale in the font itself
        size = 10
    face = _face(buffer.value, flags.value, round(size, 1))
    mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(handle, index))
    if mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE:  # laid over a scan by the scanner's own OCR
        face = Face(face.size, scanned=True)
    elif mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE:  # for a font that has no bold of its own
        face = face._replace(bold=True)
    angle = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    return face, round(angle) % 4 if abs(angle - round(angle)) < 0.1 else None


@lru_cache(1024)
def _face(font: bytes, flags: int, size: float) -> Face:
    name = font.decode(errors="replace").rpartition("+")[2]
    return Face(
        size,
        name,
        bold=bool(flags & _FORCE_BOLD or _BOLD_NAME.search(name)),
        italic=bool(flags & _ITALIC or _ITALIC_NAME.search(name)),
        monospaced=bool(flags & _FIXED_PITCH or _MONOSPACED_NAME.search(name)),
        mathematical=bool(_MATH_NAME.search(name)),
    )


def _with_accents(glyphs: Sequence[_Glyph]) -> list[_Glyph]:
    joined: list[_Glyph] = []
    for glyph in glyphs:
        if joined and (glyph.text in _ACCENTS) != (joined[-1].text in _ACCENTS):
            last = joined[-1]
            accent, letter = (glyph, last) if glyph.text in _ACCENTS else (last, glyph)
            is_over = letter.left < (accent.left + accent.right) / 2 < letter.right
            if is_over and letter.text.isalpha():
                text = letter.text.replace("ı", "i") + _ACCENTS[accent.text]
                joined[-1] = replace(letter, text=text, after_space=last.after_space)
                continue
        joined.append(glyph)
    return joined


def _runs(glyphs: Sequence[_Glyph], rules: Rules) -> Iterator[list[_Glyph]]:
    run: list[_Glyph] = []
    for glyph in glyphs:
        if run:
            last = run[-1]
            size = max(glyph.face.size, last.face.size)
            gap = glyph.left - last.right
            on_the_line = abs(glyph.baseline - last.baseline) < 0.75 * size
            is_near = on_the_line and -1.5 * size < gap < _WIDE_GAP * size
            middle = glyph.baseline - size / 3
            if not is_near or (gap > 0.3 * size and rules.part(last.right, glyph.left, middle)):
                yield run
                run = []
            elif glyph.face.monospaced and last.face.monospaced:
                glyph.after_space = gap > 0.6 * (last.right - last.left)  # listings are spaced out
            elif gap > _SPACE * size and (glyph.after_break or glyph.baseline != last.baseline):
                glyph.after_space = True
        run.append(glyph)
    if run:
        yield run


def _parted_at_cells(runs: Sequence[list[_Glyph]]) -> Iterator[list[_Glyph]]:
    """A full cell comes close to the next, which starts where that of the rows near it does."""
    starts: dict[int, list[float]] = defaultdict(list)  # the baselines, by the place along them
    for before, (first, *_) in pairwise(runs):
        if before[-1].baseline == first.baseline:
            starts[round(2 * first.left)].append(first.baseline)
    for baselines in starts.values():
        baselines.sort()
    for run in runs:
        start = 0
        for at, (last, glyph) in enumerate(pairwise(run) if starts else (), 1):
            size = glyph.face.size
            if glyph.left - last.right > 0.4 * size and not glyph.face.monospaced:
                rows, reach = starts.get(round(2 * glyph.left), ()), _ROWS_NEAR * size
                above, below = (bisect_right(rows, glyph.baseline + y) for y in (-reach, reach))
                if below - above > 1:
                    yield run[start:at]
                    start = at
        yield run[start:]


def _piece(run: Sequence[_Glyph], drawn: int) -> PdfLine:
    faces = Counter(glyph.face for glyph in run)
    # A name from a program may be most of a line of prose, which is not code for that.
    prose = Counter(one.face for one in run if not one.face.monospaced and one.text.isalnum())
    face = (prose if prose.total() > 0.03 * len(run) else faces).most_common(1)[0][0]
    largest = max(run, key=lambda glyph: glyph.face.size)
    if largest.face.name == face.name and largest.face.size < 1.5 * face.size:
        face = largest.face  # small capitals are the same font at two sizes
    alike = [one for one in run if one.face.name == face.name or (face.bold and one.face.bold)]
    baseline = next(glyph.baseline for glyph in run if glyph.face == face)
    text = _text(run, baseline, 0 if face.scanned else face.size)
    if face.monospaced and text == "o":
        text, face = "◦", face._replace(monospaced=False)  # Word's bullet for an inner list
    is_all = len(alike) >= 0.9 * len(run) or (face.bold and run[0].face.bold and run[-1].face.bold)
    return PdfLine(text, run[0].left, max(one.right for one in run), baseline, face, drawn, is_all)


def _text(run: Sequence[_Glyph], baseline: float, size: float) -> str:
    """Glyphs that are smaller than `size`, and off the baseline, are raised or lowered."""
    parts: list[tuple[int, list[str]]] = []  # by level: 1 above the line, -1 below it, else 0
    for glyph in run:
        rise = (baseline - glyph.baseline) / size if glyph.face.size < 0.9 * size else 0
        level = 1 if rise > 0.2 else -1 if rise < -0.1 else 0
        if not parts or parts[-1][0] != level:
            parts.append((level, []))
        parts[-1][1].append(_spaced(glyph))
    text = "".join(_at_level("".join(part), level) for level, part in parts)
    if right_to_left.LETTER.search(text):
        spaced = ((" ", one.text) if one.after_space else (one.text,) for one in run)
        text = right_to_left.in_reading_order([part for parts in spaced for part in parts])
    # PDFium gives the two halves of a character past U+FFFF one by one.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = text.replace("L^ATEX", "LaTeX")
    text = re.sub(r"_{3,}", " ", text)  # lines to write on
    text = re.sub(r"(?: ?[.·…]){5,}", " … ", text)
    text = _MATH_LETTERS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def _spaced(glyph: _Glyph) -> str:
    return f" {glyph.text}" if glyph.after_space else glyph.text


def _at_level(text: str, level: int) -> str:
    if not level:
        return text
    small = _RAISED if level > 0 else _LOWERED
    if all(one in small or one in " ,*†‡" for one in text):
        return "".join(small.get(one, one) for one in text)
    bare = text.strip()
    if _STAYS_ON_THE_LINE.fullmatch(bare) and level > 0:
        return text
    if level > 0 and bare in _RAISED_LETTERS:
        return text.replace(bare, _RAISED_LETTERS[bare])
    return ("^" if level > 0 else "_") + (bare if len(bare) == 1 else f"({bare})")
