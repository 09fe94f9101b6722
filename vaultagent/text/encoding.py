"""Bytes to text, as a browser reads them, and back in the form in which the file was found."""

import difflib
import re
from contextlib import suppress

from w3lib.encoding import html_encoding, html_to_unicode, read_bom

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")
_ASCII = bytes(range(128))
# The guess leans to the encoding of an address's country: here, that of English and Spanish.
_WESTERN = "https://example.es"


def decode_page(raw: bytes, content_type: str | None = None, url: str = "") -> str:
    """The text of an HTML page, which may declare its own encoding."""
    return html_to_unicode(content_type, raw, url=url or None)[1]


def decode(raw: bytes) -> str:
    """The text of a note or another file of the owner's, with plain line ends."""
    return _LINE_END.sub("\n", _read(raw)[1])


def decode_source(raw: bytes, content_type: str | None = None) -> str:
    """Captions or plain text from the web. They are in any language, so the guess sees it all."""
    return _LINE_END.sub("\n", _read_by(raw, raw, content_type)[1])


def encode_like(raw: bytes, text: str) -> bytes:
    """`text` in the form of the file `raw`. Lines that did not change keep their bytes."""
    codec, found = _read(raw)
    mark = read_bom(raw)[1] or b""
    first_end = _LINE_END.search(found)
    line_end = first_end.group() if first_end else "\n"
    old = _LINE_END.sub("\n", found)
    body = raw[len(mark) :]
    if old.replace("\n", line_end).encode(codec, "replace") == body:
        with suppress(UnicodeEncodeError):  # the usual file has one spelling throughout
            return mark + text.replace("\n", line_end).encode(codec)
    lines = [line.replace("\n", line_end) for line in _LINE.findall(text)]
    kept = _unchanged(_LINE.findall(old), _LINE.findall(text), _byte_lines(body, codec))
    errors = "replace" if codec.startswith("utf") else "strict"
    try:
        return mark + b"".join(
            kept.get(at) or line.encode(codec, errors) for at, line in enumerate(lines)
        )
    except UnicodeEncodeError:
        # An old encoding cannot hold the new text. UTF-8 holds both the old and the new.
        return b"".join(_in_utf_8(line, kept.get(at)) for at, line in enumerate(lines))


def _read(raw: bytes) -> tuple[str, str]:
    """The guess is shown the line with the most accents, so a stray byte elsewhere costs itself."""
    sample = max(raw.splitlines(), key=lambda line: len(line.translate(None, _ASCII)), default=b"")
    return _read_by(sample, raw, url=_WESTERN)


def _read_by(
    sample: bytes, raw: bytes, content_type: str | None = None, url: str | None = None
) -> tuple[str, str]:
    """The encoding and the text.

    Outside a page `<meta charset>` is only words, so it is hidden. Without a line end, the last
    letter of "José" would pass for UTF-8 that was cut short.
    """
    codec = html_encoding(content_type, sample.replace(b"<", b" ") + b"\n", url=url)
    return html_to_unicode(f"text/plain; charset={codec}", raw)


def _byte_lines(body: bytes, codec: str) -> list[bytes]:
    if not codec.startswith("utf-16"):
        return body.splitlines(keepends=True)
    ends = b"|".join(end.encode(codec) for end in ("\r\n", "\r", "\n"))
    return re.findall(rb"(?:..)*?(?:%b)|.+" % ends, body, re.DOTALL)


def _unchanged(old: list[str], new: list[str], old_bytes: list[bytes]) -> dict[int, bytes]:
    """The bytes of the lines that stay, by their new line numbers."""
    kept: dict[int, bytes] = {}
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for old_at, new_at, size in matcher.get_matching_blocks():
        kept.update(enumerate(old_bytes[old_at : old_at + size], new_at))
    return kept


def _in_utf_8(line: str, old_bytes: bytes | None) -> bytes:
    """A line that is UTF-8 already keeps its bytes, and so is never encoded twice."""
    if old_bytes and old_bytes.decode(errors="replace").encode() == old_bytes:
        return old_bytes
    return line.encode(errors="replace")
