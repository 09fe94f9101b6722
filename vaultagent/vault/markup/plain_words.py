"""What parsed Markdown says, with no markup: the words for a summary, a title or a card."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it.token import Token

_SCRIPTS = {
    "sub": dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True)),
    "sup": dict(zip("0123456789+-−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ", strict=True)),
}
_CITATION = re.compile(r"\[.*\]|[*†‡§]+")
_ENDING = re.compile(r"st|nd|rd|th|er|[oa]s?|[ºª®™]|TM")  # as in 1st and 1.º
_GAP = "\0"  # where words were left out. The parser lets none through.


def paragraphs(tokens: Sequence[Token]) -> list[str]:
    found: list[str] = []
    in_footnotes = 0
    for opening, token in pairwise([Token("start", "", 0), *tokens]):
        if token.type.startswith("footnote_reference"):
            in_footnotes += token.nesting
        elif in_footnotes:
            continue
        elif token.type == "tr_open":
            found.append("")
        elif token.type == "math_block":
            found.append(f"$${' '.join(token.content.split())}$$")
        elif token.type == "inline":
            words = _closed_up(_words(iter(token.children or ())).replace("🖼", ""))
            if opening.type in ("th_open", "td_open"):
                found[-1] += f"| {words} "
            else:
                found.append(words)
    return [paragraph for paragraph in found if paragraph]


def script(opening: Token, tokens: Iterator[Token]) -> str:
    """The sub- or superscript that opens here as plain text, such as ². Consumes its tokens."""
    words = "".join(map(_own_words, _inside(opening, tokens)))
    return _flattened(opening.tag, words.replace(_GAP, ""))


def _words(tokens: Iterator[Token]) -> str:
    pieces = []
    for token in tokens:
        if token.type in ("s_open", "footnote_inline_open"):
            _inside(token, tokens)
            pieces.append(_GAP)
        elif token.type in ("sub_open", "sup_open"):
            pieces.append(_script(token, tokens))
        else:
            pieces.append(_own_words(token))
    return "".join(pieces)


def _own_words(token: Token) -> str:
    match token.type:
        case "text" | "code_inline":
            return token.content
        case "softbreak" | "hardbreak":
            return " "
        case "math_inline":
            return f"{token.markup}{' '.join(token.content.split())}{token.markup}"
        case "wikilink" if not token.markup:
            target, _, label = token.content.partition("|")
            return label or target.partition("#")[0].rpartition("/")[2] or target.lstrip("#")
        case "wikilink" | "footnote_mark":
            return _GAP
    return ""


def _inside(opening: Token, tokens: Iterator[Token]) -> list[Token]:
    """The tokens up to the one that closes `opening`, which is consumed too."""
    inside, depth = [], 1
    closing = opening.type.replace("_open", "_close")
    for token in tokens:
        depth += token.nesting if token.type in (opening.type, closing) else 0
        if not depth:
            break
        inside.append(token)
    return inside


def _script(opening: Token, tokens: Iterator[Token]) -> str:
    """As `script`, but a raised link or [1] only cites a source, and is left out."""
    inside = _inside(opening, tokens)
    words = "".join(map(_own_words, inside))
    linked = any(token.type == "link_open" for token in inside) and len(words.split()) <= 2
    cites = opening.tag == "sup" and (linked or _CITATION.fullmatch(words))
    return _GAP if cites else _flattened(opening.tag, words)


def _flattened(tag: str, words: str) -> str:
    if len(words.split()) > 2 or _CITATION.fullmatch(words):  # small print, or a mark
        return words
    if all(character in _SCRIPTS[tag] for character in words):
        return "".join(_SCRIPTS[tag][character] for character in words)
    if tag == "sub" or _ENDING.fullmatch(words):
        return words
    return f"^{words}" if words.isalnum() else f"^({words})"


def _closed_up(words: str) -> str:
    """The words without their gaps, and without the space that a gap leaves over."""
    if _GAP in words:
        words = re.sub(r" ?\0(?: ?\0)*+(?=[\s.,;:!?)]|$)", "", words).replace(_GAP, "")
    return words.strip()
