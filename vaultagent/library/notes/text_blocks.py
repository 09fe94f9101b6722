"""A note's content as plain blocks, each with the part that it plays in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from markdown_it.token import Token

from vaultagent.library.notes import side_matter
from vaultagent.text import boilerplate, formulas, standalone
from vaultagent.text.sentences import sentences
from vaultagent.vault.markup import markdown, plain_words

# A label is a line that is no sentence. `page` is the agent's link to a page of a PDF.
Role = Literal["heading", "prose", "label", "row", "caption", "byline", "picture", "page"]

_PAGE = re.compile(r"\[\[[^\[\]\n]*#page=\d+\|[^\[\]\n]*\]\]")
_PICTURE = re.compile(
    r"(?<!\\)!\[\[[^\[\]\n]*\]\]|(?<!\\)(?:!\[|\[🖼)(?P<alt>[^\[\]]{0,500})\]\([^()\s]*\)"
)
_CITATION_MARK = re.compile(
    r"(?:(?<=[.,;:”\")])| (?<=[^\W\d]{3} ))(?:\[\d{1,3}(?:[,–-] ?\d{1,3})*\])+"
    r"|(?<=[.,;:”\"])[⁰¹²³⁴⁵⁶⁷⁸⁹]+"
)
_LINKED_CITATION = re.compile(r" \((?:\[\d{1,3}\]\([^()\s]*\)(?:, )?)+\)")
# Without its struck ending, "The sale is on ~~Friday~~." would say something else.
_STRUCK_ENDING = re.compile(
    r"\b(is|are|was|were|be|on|at|in|to|for|by|of|costs?|es|son|será|el|la|a|en|de|cuesta) "
    r"~~[^~]+~~[.!]"
)
_MARKUP = re.compile(r"[\\`*_~=$&<\[]")
_POSTER = re.compile(r"\*\*[^*\n]{1,80}\*\* · [^\n]{1,80}")
_BOLD = re.compile(r"\*\*[^*\n]{1,80}\*\*:?")
_ITALIC = re.compile(r"([*_])(?!\1).*(?<!\1)\1\.?", re.DOTALL)
_LINK = re.compile(r"[*_]*\[[^\[\]]*\]\([^()\s]*\)[*_.]*")
_BELOW_HEADINGS = 7  # the level of a line that only looks like a heading


@dataclass(frozen=True)
class TextBlock:
    role: Role
    text: str  # plain words; a formula that has no plain form stays as TeX between dollar signs
    source: str = ""  # Markdown
    level: int = 0  # of a heading, or of a line that looks like one
    listed: bool = False
    quoted: bool = False


def blocks_of(content: str) -> list[TextBlock]:
    """Every block in order, but for code and footnotes."""
    found: list[TextBlock] = []
    for block in _as_written(content):
        if _PAGE.fullmatch(block.source):
            found.append(TextBlock("page", "", block.source))
            continue
        text = plain(block.source)
        block = replace(block, text=f"| {text}" if block.role == "row" else text)
        if block.role == "prose":
            block = _with_role(block, found[-1] if found else None)
        if text or block.role == "picture":
            found.append(block)
    return found


def plain(line: str) -> str:
    """A line of Markdown as the words that a reader would say."""
    if _MARKUP.search(line):
        line = _LINKED_CITATION.sub("", _PICTURE.sub("", line))
        line = _STRUCK_ENDING.sub(r"\1…", line)
        (inline,) = markdown.parser(owners_marks=True).parseInline(line)
        for token in inline.children or ():
            if token.type == "math_inline" and (written := formulas.in_characters(token.content)):
                token.type, token.content = "text", written
        line = " ".join(plain_words.paragraphs([Token("paragraph_open", "p", 1), inline]))
    return " ".join(_CITATION_MARK.sub("", line).split())


def _as_written(content: str) -> Iterator[TextBlock]:
    within: list[Token] = []
    cells: list[str] = []
    in_callout = False
    for token in markdown.blocks(content):
        if token.nesting == 1:
            within.append(token)
        elif token.nesting == -1:
            within.pop()
            in_callout = in_callout and bool(within)
        if token.type not in ("inline", "math_block", "tr_close"):
            continue
        around = {one.type for one in within}
        if "footnote_reference_open" in around:
            continue
        source = token.content
        if token.type == "math_block":
            yield TextBlock("label", "", f"$${source}$$")
        elif token.type == "tr_close":
            yield TextBlock("row", "", " | ".join(cells))
            cells = []
        elif "tr_open" in around:
            cells.append(source)
        elif "heading_open" in around:
            yield TextBlock("heading", "", source, int(within[-1].tag[1]))
        elif "callout_title_open" in around:
            in_callout = True
            is_abstract = within[-1].markup.lower().startswith("[!abstract]")
            yield TextBlock("label", "", source or ("Abstract" if is_abstract else ""))
        else:
            quoted = "blockquote_open" in around and not in_callout
            yield TextBlock("prose", "", source, listed="list_item_open" in around, quoted=quoted)


def _with_role(block: TextBlock, before: TextBlock | None) -> TextBlock:
    source, text = block.source, block.text
    if not text:
        return replace(block, role="picture" if _PICTURE.search(source) else "label")
    if _POSTER.fullmatch(source) or boilerplate.is_byline(text):
        return replace(block, role="byline")
    if boilerplate.is_caption(text) or _is_under_a_picture(block, before):
        return replace(block, role="caption")
    if _LINK.fullmatch(source):
        return replace(block, role="label")
    is_name = side_matter.names_side_matter(text, near_the_end=False) and text[0].isupper()
    if (_BOLD.fullmatch(source) or is_name) and not block.listed:
        return replace(block, role="label", level=_BELOW_HEADINGS)
    if _ITALIC.fullmatch(source):  # an editor's remark, a credit or a motto
        return replace(block, role="caption")
    if not standalone.is_finished(text) and not any(map(standalone.is_finished, sentences(text))):
        return replace(block, role="label")
    return block


def _is_under_a_picture(block: TextBlock, before: TextBlock | None) -> bool:
    if _PICTURE.search(block.source[:1000]) and _ITALIC.fullmatch(block.source.split("\n")[-1]):
        return True
    if not before or before.role != "picture":
        return False
    alt = next((one["alt"] for one in _PICTURE.finditer(before.source) if one["alt"]), "")
    return plain(alt) == block.text
