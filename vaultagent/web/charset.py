"""A page's bytes as text: by its BOM, its header, its own declaration, then a guess."""

import codecs
import re

_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECLARED = re.compile(
    rb"""<meta\s[^>]{0,300}?charset\s*=\s*["']?\s*([\w:-]+)|<\?xml[^>]{0,99}encoding=["']([\w-]+)""",
    re.IGNORECASE,
)
# Browsers read these labels as their supersets, and pages rely on it.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}


def decode_page(raw: bytes, header_charset: str | None = None) -> str:
    for mark, codec in _MARKS.items():
        if raw.startswith(mark):
            return raw.decode(codec, "replace")
    match = _DECLARED.search(raw, 0, 100_000)
    in_page = (match[1] or match[2]).decode() if match else ""
    if in_page.lower().startswith("utf-16"):  # it could not have been read if that were true
        in_page = ""
    for label in filter(None, (header_charset, in_page)):
        try:
            codec = codecs.lookup(label).name
            text = raw.decode(_SUPERSETS.get(codec, codec), "replace")
        except (LookupError, ValueError):
            continue
        accents = len(text) - len(text.encode("ascii", "ignore"))
        if text.count("\ufffd") * 2 <= accents:  # otherwise the label is plainly wrong
            return text
    return _guess(raw)


def _guess(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        pass
    # Western text has accents among plain letters. Other scripts come in runs of high bytes.
    runs = re.findall(rb"[\x80-\xff]+", raw)
    if sum(map(len, runs)) < 1.5 * len(runs):
        return raw.decode("cp1252", "replace")
    from charset_normalizer import from_bytes

    best = from_bytes(raw).best()
    return str(best) if best else raw.decode("utf-8", "replace")
