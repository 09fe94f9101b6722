"""Bytes to text and back, the way the file was found."""

import codecs
import difflib
import re
from dataclasses import dataclass

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class Form:
    """How a file spells its text."""

    codec: str = "utf-8"
    mark: bytes = b""


def byte_order_mark(raw: bytes) -> Form | None:
    return next((Form(codec, mark) for mark, codec in _MARKS if raw.startswith(mark)), None)


def detect(raw: bytes) -> Form:
    if marked := byte_order_mark(raw):
        return marked
    head = raw[:2000]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 5 and min(even, odd) < max(even, odd) / 4:
        return Form("utf-16-le" if odd > even else "utf-16-be")
    text = raw.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - raw.count("\ufffd".encode())
    accented = len(text) - len(text.encode("ascii", "ignore")) - damaged
    # A stray byte among good UTF-8 is damage. With no good UTF-8 it is an old Windows file.
    return Form("cp1252" if damaged > accented else "utf-8")


def decode(raw: bytes) -> str:
    """The file's text, with plain line ends."""
    return _LINE_END.sub("\n", _as_found(raw, detect(raw), "replace"))


def encode_like(raw: bytes, text: str) -> bytes:
    """`text` in the form of the file `raw`. Lines that did not change keep their bytes."""
    form = detect(raw)
    found = _as_found(raw, form, "surrogateescape")
    spelled = _respell(found, decode(raw), text)
    try:
        return form.mark + spelled.encode(form.codec, "surrogateescape")
    except UnicodeEncodeError:
        # Windows-1252 cannot hold the new text. UTF-8 holds both the old and the new.
        return spelled.encode("utf-8", "replace")


def _as_found(raw: bytes, form: Form, errors: str) -> str:
    if form.codec.startswith(("utf-16", "utf-32")):
        errors = "replace"
    return raw[len(form.mark) :].decode(form.codec, errors)


def _respell(found: str, old: str, new: str) -> str:
    if found == old:
        return new
    first_end = _LINE_END.search(found)
    line_end = first_end.group() if first_end else "\n"
    if found == old.replace("\n", line_end):
        return new.replace("\n", line_end)
    found_lines, new_lines = _LINE.findall(found), _LINE.findall(new)
    lines = [line.replace("\n", line_end) for line in new_lines]
    matcher = difflib.SequenceMatcher(None, _LINE.findall(old), new_lines, autojunk=False)
    for old_at, new_at, size in matcher.get_matching_blocks():
        lines[new_at : new_at + size] = found_lines[old_at : old_at + size]
    return "".join(lines)
