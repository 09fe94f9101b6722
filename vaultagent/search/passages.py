"""Cut Markdown into passages: a paragraph, a chat turn, a few list items or rows."""

import html
import re
import string
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.stretches import MATH, code_spans

# Sizes are in bytes, which follow tokens more closely than characters do across scripts.
LONGEST = 450  # with its heading, about the 128 tokens that the default embedder reads
_GROUP = 250

_RECORD_ID = re.compile(r" \^[a-z]-\w+\s*$")  # an item of the agent's with one stands alone
_BLOCK_ID = re.compile(r"(?:^|(?<![ \t])[ \t]++)\^[\w-]++[ \t]*+$", re.MULTILINE)
_HIGHLIGHT = re.compile(r"==(?<![A-Za-z0-9=]==)(?=\S)((?:[^=]|=(?!=))++)(?<=\S)==")
_COMMENT = re.compile(r"%%((?:[^%]|%(?!%))*+)%%")
_ATOM = re.compile(r"(?:[\u3040-\u9fff]{1,8}[。！？]?|\S{1,2000})\s*")
_PAUSE = re.compile(r"""(?:[.!?…]["'”’»)\]]*\s|[。！？]|(?<!\s)[^\S\n]*+\n)\s*+$""")
_SPEAKER = re.compile(
    r"[-*>\s\[(]{0,8}(?:\d[\d:/.,\- ]{2,22}(?:[ap]m)?[\])*·\- ]{0,6})?"
    r"(?P<name>[^\W\d_][\w.'’-]{0,24}(?: [^\W\d_][\w.'’-]{0,24}){0,2})"
    r"[*\]]{0,2}(?: \([^()\n]{1,30}\))?:\**\s"
)
_FENCED = re.compile(
    r"^[> \t]{0,40}+(`{3,}+|~{3,}+)[^`\n]*+$(?P<code>.*?)(?:^[> \t]*\1[`~]*[ \t]*$|\Z)",
    re.MULTILINE | re.DOTALL,
)
_STRUCK = re.compile(r"(?<![\\~])~~(?=[^\s~])(?:[^~\n]|~(?!~)|\n(?![ \t>]*\n))++(?<=\S)~~")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
# While marks are taken out, punctuation that is part of the words stands as lone surrogates.
_SHELTER = {ord(sign): 0xD800 + ord(sign) for sign in string.punctuation}
_SHELTERED = re.compile("[\ud821-\ud87e]")
_NOT_WORDS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"!\[\[[^\[\]\n]{0,300}\.(?:png|jpe?g|gif|webp|avif|svg)(?:\|[^\]\n]{0,40})?\]\]", " "),
        (r"(\[\[[^\[\]|#\n]{1,300})#\^[\w-]{1,80}(?=\]\])", r"\1"),
        (r"!?\[\[(?:[^\[\]|\n]{0,300}\||[^\[\]|\n]{0,300}/)?([^\[\]\n]{1,300})\]\]", r"\1"),
        (r"\[(?:\d+:)?\d+:\d\d\]\([^()\s]*+\)|^\[(?:\d+:)?\d+:\d\d\]|(?:^| )\^[\w-]+$", " "),
        (
            r"!?(?:\[([^\[\]]*+))?\]\((?:[^()\s]|\([^()\s]{0,200}\))*+(?: \"[^\"\n]{0,200}\")?\)",
            r"\1",
        ),
        (r"^[>\s]{0,40}+(?:(?:[-*+]|\d{1,9}[.)]|#{1,6}) )?(?:\[.\] |\[![\w-]+\][-+]?)?", ""),
        (r"</?(?:br|div|span|p|b|i|u|img|a|font)\b[^<>]*>", " "),
        (r"\*\*(?<![A-Za-z0-9]\*\*)(?=\S)((?:[^*]|\*(?!\*))++\*?)(?<=\S)\*\*", r"\1"),
        (r"\*(?<![A-Za-z0-9*]\*)(?=\S)([^*]++)(?<=\S)\*(?![A-Za-z0-9])", r"\1"),
        (_HIGHLIGHT.pattern, r"\1"),
        (rf"{_STRUCK.pattern}|<(?:del|s)>[^<]*+</(?:del|s)>", ""),
        (r"^\[\^[^\s\[\]]{1,200}\]:|\[\^[^\s\[\]]{1,200}\]|</?su[bp]>", ""),
        (r"\^\[([^\[\]]*+)\]", r" (\1)"),
        (r"[🖼\u200b\ufeff\x00]|%%", ""),
    )
]
_MAY_BE_MARKUP = re.compile(
    r"[\[\]`$\\*=~<&^%🖼\u200b\ufeff\x00\ud821-\ud87e]|^\s*+[-+>#\d]", re.MULTILINE
)
_ENTITY = re.compile(r"&#?\w{1,30};")
_LONG_RUN = re.compile(r"([!-~]{80})[!-~]+")

Shape = Literal["prose", "item", "code", "heading", "title"]  # the last is a callout's first line
_SHAPES: dict[str, Shape] = {
    "paragraph_open": "prose",
    "math_block": "prose",
    "callout_title_open": "title",
    "tr_open": "item",
    "fence": "code",
    "code_block": "code",
}


@dataclass(frozen=True)
class Passage:
    """A piece of a note, as the file has it. Lines count from 1, and both ends are inside."""

    text: str
    line_start: int
    line_end: int
    headings: tuple[str, ...] = ()  # from the outermost in
    unit: int = 0  # the pieces of one long paragraph share it
    speaker: str = ""
    code: bool = False
    bare_heading: bool = False  # a heading with nothing under it
    unmarked: str = ""  # the text without block ids and highlight marks, which may come later


class _Mark(NamedTuple):
    start: int
    end: int
    opens: bool = False


@dataclass(frozen=True)
class _Block:
    start: int
    end: int
    shape: Shape
    headings: tuple[str, ...]
    container: int  # the line on which its list or table starts


def without_markup(text: str) -> str:
    """The words that a reader would see, but for struck ones.

    A sign that is no mark stays, as in `12*34`.
    """
    if not _MAY_BE_MARKUP.search(text):
        return " ".join(text.split())
    text = _FENCED.sub(lambda fence: fence["code"].translate(_SHELTER), text)
    text = "\n".join(map(_with_code_sheltered, text.split("\n")))
    text = MATH.sub(lambda math: math[0].translate(_SHELTER), text)
    text = _ESCAPED.sub(lambda escape: escape[1].translate(_SHELTER), text)
    text = markdown.LITERAL_STAR.sub("*".translate(_SHELTER), text)
    for pattern, replacement in _NOT_WORDS:
        text = pattern.sub(replacement, text)
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return " ".join(_SHELTERED.sub(lambda sign: chr(ord(sign[0]) - 0xD800), text).split())


def searchable(text: str) -> str:
    """The words to index. A long run with no space is cut, or it would crowd out the rest."""
    return _LONG_RUN.sub(r"\1", without_markup(text))


def _with_code_sheltered(line: str) -> str:
    parts, at = [], 0
    for start, end in code_spans(line):
        parts += [line[at:start], line[start:end].strip("`").translate(_SHELTER)]
        at = end
    return "".join([*parts, line[at:]])


def literal_blanked(text: str) -> str:
    """A paragraph of the same length, with its code, math and escaped signs blanked out."""
    parts, at = [], 0
    for start, end in code_spans(text):
        parts += [text[at:start], "\0" * (end - start)]
        at = end
    text = "".join([*parts, text[at:]])
    for literal in (MATH, _ESCAPED):
        text = literal.sub(lambda found: "\0" * len(found[0]), text)
    return text


def is_marked(text: str) -> bool:
    """Whether a paragraph has a highlight, or a comment other than the agent's markers."""
    if "==" not in text and "%%" not in text:
        return False
    text = literal_blanked(text)
    comments = (one.strip(" \n/") for one in _COMMENT.findall(text))
    commented = any(one and not one.startswith("vaultagent:") for one in comments)
    return commented or bool(_HIGHLIGHT.search(text))


def _marks(text: str) -> list[_Mark]:
    """A paragraph's block ids and the signs around its highlights, in order."""
    if "==" not in text and "^" not in text:
        return []
    text = literal_blanked(text)
    marks = [_Mark(*found.span()) for found in _BLOCK_ID.finditer(text)]
    for found in _HIGHLIGHT.finditer(text):
        marks.append(_Mark(found.start(), found.start(1), opens=True))
        marks.append(_Mark(found.end(1), found.end()))
    return sorted(marks)


def _without(text: str, marks: Sequence[_Mark]) -> str:
    if not marks:
        return text
    starts, ends = [0, *(one.end for one in marks)], [*(one.start for one in marks), len(text)]
    return "".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def cut(body: str, first_line: int = 1) -> list[Passage]:
    """Adding a block id or a highlight moves no cut, so neither costs a new vector."""
    lines = body.split("\n")
    blocks = list(_blocks(body))
    unmarked = _unmarked_lines(blocks, lines)
    blocks = [one for one in blocks if "".join(unmarked[one.start : one.end]).strip("> ")]
    speakers = _speakers(blocks, unmarked)
    passages: list[Passage] = []
    for unit, (block, speaker) in enumerate(_units(blocks, lines, unmarked, speakers)):
        text = "\n".join(lines[block.start : block.end])
        start = first_line + block.start
        whole = Passage(text, start, start, block.headings, unit, speaker, block.shape == "code")
        passages += pieces(replace(whole, bare_heading=True) if block.shape == "heading" else whole)
    return passages


def _unmarked_lines(blocks: Sequence[_Block], lines: Sequence[str]) -> list[str]:
    unmarked = list(lines)
    for block in blocks:
        text = "\n".join(lines[block.start : block.end])
        if block.shape != "code" and (marks := _marks(text)):
            unmarked[block.start : block.end] = _without(text, marks).split("\n")
    return [line.rstrip() for line in unmarked]


def pieces(whole: Passage) -> Iterator[Passage]:
    """Parts of about equal size, cut after a sentence or a line where there is one."""
    line = whole.line_start
    for text, unmarked in _parts(whole.text, [] if whole.code else _marks(whole.text)):
        start = line + text[: len(text) - len(text.lstrip())].count("\n")
        if re.search(r"[^\W_]", _STRUCK.sub("", unmarked) if not whole.code else text):
            end = start + text.strip().count("\n")
            yield replace(
                whole, text=text.strip(), line_start=start, line_end=end, unmarked=unmarked.strip()
            )
        line += text.count("\n")


def _parts(text: str, marks: Sequence[_Mark]) -> Iterator[tuple[str, str]]:
    """Each part with its marks and without. The cuts are those of the text without them."""
    *parts, last = _even_parts(_without(text, marks).rstrip())
    waiting = deque(marks)
    start = 0
    for part in parts:
        end = start + len(part)
        while waiting and waiting[0].start + waiting[0].opens <= end:
            mark = waiting.popleft()
            end += mark.end - mark.start
        yield text[start:end], part
        start = end
    yield text[start:], last


def _even_parts(text: str) -> Iterator[str]:
    if len(text.encode(errors="replace")) <= LONGEST:
        yield text
        return
    unstruck = _STRUCK.sub(lambda words: "\0" * len(words[0]), text)
    left = sum(_weight(atom[0]) for atom in _ATOM.finditer(text))
    start = size = 0
    for atom in _ATOM.finditer(text):
        size += _weight(atom[0])
        if unstruck[atom.end() - 1 : atom.end() + 1] == "\0\0":  # each half would read as current
            continue
        even = left / -(-left // LONGEST)
        at_pause = size >= 0.7 * even and left > LONGEST and _PAUSE.search(atom[0])
        if (at_pause or size >= LONGEST) and left - size > LONGEST // 10:
            yield text[start : atom.end()]
            start, left, size = atom.end(), left - size, 0
    yield text[start:]


def _weight(atom: str) -> int:
    """Most of a long run with no space is a link's address, which is not read."""
    size = len(atom.encode(errors="replace"))
    return min(size, 30 + size // 20) if atom.isascii() else size


def _blocks(body: str) -> Iterator[_Block]:
    trail: list[tuple[str, str]] = []  # each open heading's tag and title
    bare: _Block | None = None  # a heading with nothing under it so far
    container, listed = 0, 0
    for token, following in pairwise([*markdown.blocks(body), None]):
        assert token is not None
        listed += token.nesting if token.type.startswith("list_item") else 0
        if not token.map:
            continue
        start, end = token.map
        container = start if token.level == 0 else container
        headings = tuple(title for _, title in trail)
        if token.type == "heading_open" and following:
            if bare and token.tag <= trail[-1][0]:
                yield bare
            trail = [one for one in trail if one[0] < token.tag]
            trail.append((token.tag, without_markup(following.content[:1000])[:200]))
            bare = _Block(start, end, "heading", tuple(title for _, title in trail), container)
        elif token.type in _SHAPES:
            shape = _SHAPES[token.type]
            shape = "item" if listed and shape == "prose" else shape
            bare = None
            yield _Block(start, end, shape, headings, container)
    if bare:
        yield bare


def _speaker(line: str) -> str:
    found = _SPEAKER.match(line)
    return found["name"] if found else ""


def _speakers(blocks: Sequence[_Block], lines: Sequence[str]) -> set[str]:
    """In a chat most paragraphs start with a name, and the names come back."""
    worded = [block for block in blocks if block.shape in ("prose", "item")]
    names = Counter(_speaker(line) for one in worded for line in lines[one.start : one.end])
    speakers = {name for name, turns in names.items() if name and turns > 1}
    turns = sum(names[name] for name in speakers)
    return speakers if 2 * turns > max(len(worded), names.total() - names[""]) else set()


def _units(
    blocks: Sequence[_Block], lines: Sequence[str], unmarked: Sequence[str], speakers: set[str]
) -> list[tuple[_Block, str]]:
    """Each turn of a chat stands alone. Short items of one list or table go together, and so do
    a callout's title and its first paragraph.
    """
    units: list[tuple[_Block, str]] = []
    for block in blocks:
        span = range(block.start, block.end) if speakers and block.shape != "code" else ()
        if turns := [at for at in span if _speaker(unmarked[at]) in speakers]:
            for start, end in pairwise(sorted({block.start, *turns, block.end})):
                name = _speaker(unmarked[start]) if start in turns else ""
                units.append((replace(block, start=start, end=end, shape="prose"), name))
            continue
        last = units[-1][0] if units else None
        if last and (last.shape, block.shape, last.end) == ("title", "prose", block.start):
            units[-1] = (replace(last, end=block.end, shape="prose"), "")
        elif (
            last
            and last.shape == block.shape == "item"
            and not _RECORD_ID.search("\n".join(lines[last.start : block.start]))
            and (last.container, last.headings) == (block.container, block.headings)
            and sum(map(len, unmarked[last.start : block.end])) <= _GROUP
        ):
            units[-1] = (replace(last, end=block.end), "")
        else:
            units.append((block, ""))
    return units
