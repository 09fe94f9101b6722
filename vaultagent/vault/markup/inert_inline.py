"""Writes the inside of a stranger's paragraph, heading or cell again, for `inert`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from markdown_it.token import Token

from vaultagent.vault.markup import markdown, tex
from vaultagent.vault.markup.tex import ZERO_WIDTH

CONTROLS = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff\ud800-\udfff]"
)
WEB_LINK = re.compile(r"https?://[^/]", re.IGNORECASE)
_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
_NOT_IN_A_WIKILINK = re.compile(r"[<`\\]|%%|\$\$|::|://|&#?\w+;|\s[#^]\w")

# Given an image's URL, the path of its copy in the vault, if there is one.
SavedImage = Callable[[str], str | None]


class _Piece(NamedTuple):
    text: str
    is_plain: bool = False  # else it is Markdown already


@dataclass(frozen=True)
class InlineWriter:
    saved: SavedImage | None
    labels: Mapping[str, str]  # the label to write for each footnote, by its own in lower case

    def write(self, children: Sequence[Token], line_break: str) -> str:
        pieces = list(self._pieces(children, line_break))
        dollars = sum(piece.text.count("$") for piece in pieces)
        written = [_Piece("")]
        for is_plain, run in groupby(pieces, key=lambda piece: piece.is_plain):
            texts = [piece.text for piece in run]
            if is_plain:  # escaped as one, since syntax can form across a dropped link
                parts = _BREAK_TAG.split(CONTROLS.sub("", "".join(texts)))
                text = line_break.join(markdown.escape(re.sub(r"\s", " ", p)) for p in parts)
                texts = [text.replace("$", "\\$") if dollars > 1 else text]
            for text in filter(None, texts):
                written[-1:] = _kept_apart(written[-1], _Piece(text, is_plain))
        return "".join(piece.text for piece in written).strip()

    def _pieces(self, children: Sequence[Token], line_break: str) -> Iterator[_Piece]:
        url = ""  # of the link being written
        marks: list[_Piece] = []  # footnote marks in its label, which go after it
        links = scripts = 0  # how many links, and how many <sub> and <sup>, are open
        for at, token in enumerate(children):
            if token.type == "link_open":
                links += 1
                target = str(token.attrs["href"])
                if links == 1 and WEB_LINK.match(target) and _has_words(children, at):
                    url = target
                    yield _Piece("[")
            elif token.type == "link_close":
                links -= 1
                if links == 0 and url:
                    yield from (_Piece(markdown.link("", url)[1:]), *marks)
                    url, marks = "", []
            elif url and token.type == "footnote_mark" and not self._mark(token).is_plain:
                marks.append(self._mark(token))
            else:
                scripts += token.nesting if token.tag in ("sub", "sup") else 0
                in_a_label = _in_a_label(token) if url else None
                in_a_tag = _in_a_tag(token) if scripts else None
                yield in_a_label or in_a_tag or self._piece(token, line_break)

    def _piece(self, token: Token, line_break: str) -> _Piece:
        match token.type:
            case "image":
                return self._image(token)
            case "code_inline":
                return _Piece(markdown.code_span(without_dataview(token.content)))
            case "math_inline":
                formula = tex.in_a_line(token.content, token.markup)
                return _Piece(formula, is_plain=not formula)
            case "footnote_mark":
                return self._mark(token)
            case "footnote_inline_open" | "footnote_inline_close":
                return _Piece("^[" if token.nesting > 0 else "]")
            case "wikilink":
                return _wikilink(token)
            case "softbreak" | "hardbreak":
                return _Piece(line_break)
        if token.nesting:
            return _Piece(token.markup.replace("_", "*"))
        return _Piece(token.content, is_plain=True)

    def _mark(self, token: Token) -> _Piece:
        label = self.labels.get(token.meta["label"].lower())
        return _Piece(f"[^{label}]") if label else _Piece(token.content, is_plain=True)

    def _image(self, token: Token) -> _Piece:
        url = str(token.attrs["src"])
        if not WEB_LINK.match(url):
            return _Piece("", is_plain=True)
        path = self.saved(url) if self.saved else None
        return _Piece(f"!{markdown.wikilink(path)}" if path else markdown.link("🖼", url))


def without_dataview(code: str) -> str:
    return re.sub(r"\A(\s*)(?=\$?=)", rf"\1{ZERO_WIDTH}", code)


def _kept_apart(left: _Piece, right: _Piece) -> list[_Piece]:
    """Two neighbours, with a backslash or a space where they would form other syntax together."""
    joint = left.text[-1:] + right.text[0]
    if left.is_plain:
        is_escaped = (len(left.text) - len(left.text[:-1].rstrip("\\"))) % 2 == 0
        if joint in ("![", "^[", "~~", "==") and not is_escaped:
            return [_Piece(f"{left.text[:-1]}\\{joint[0]}", is_plain=True), right]
    elif right.is_plain and joint in ("](", "]:", "~~", "=="):
        return [left, _Piece(f"\\{right.text}", is_plain=True)]
    if not left.is_plain and (joint in ("[[", "$$") or re.fullmatch(r"\$\d", joint)):
        return [left, _Piece(" "), right]
    return [left, _Piece(" "), right] if joint == "``" else [left, right]


def _in_a_label(token: Token) -> _Piece | None:
    """The plain words for what a link's label cannot hold."""
    if token.type.startswith("footnote_inline"):
        return _Piece(" (" if token.nesting > 0 else ")", is_plain=True)
    return _Piece(token.content, is_plain=True) if token.type in ("image", "wikilink") else None


def _in_a_tag(token: Token) -> _Piece | None:
    """The plain words for what <sub> and <sup> cannot hold.

    Obsidian's editor reads their inside as HTML, code too. Alone on a line, a tag starts raw HTML.
    """
    if token.type in ("softbreak", "hardbreak"):
        return _Piece(" ", is_plain=True)
    if token.type in ("text", "code_inline"):
        return _Piece(_BREAK_TAG.sub(" ", token.content), is_plain=True)
    return None


def _wikilink(token: Token) -> _Piece:
    if _NOT_IN_A_WIKILINK.search(token.content):
        return _Piece(f"{token.markup}[[{token.content}]]", is_plain=True)
    embed = "" if re.search(r"(?i)\.base\b", token.content) else token.markup  # a base is a query
    return _Piece(f"{embed}[[{token.content}]]")


def _has_words(children: Sequence[Token], opening: int) -> bool:
    """Whether the link that opens here has a label other than an image."""
    for at in range(opening + 1, len(children)):
        token = children[at]
        if token.type == "link_close":
            break
        if token.type != "image" and token.content.strip():
            return True
    return False
