"""Which parts of a Markdown text are code, which are math, and which are prose."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal

from markdown_it.token import Token

from vaultagent.vault.markup import markdown

Kind = Literal["prose", "math", "code"]

_TICKS = re.compile(r"(?=[\\`])(\\*+)(`*)")
MATH = re.compile(
    r"(?<!\\)\$\$(?:[^$\0]|\$(?!\$))*+\$\$|(?<![\\$])\$(?!\s)[^$\n\0]++(?<![\s\\])\$(?!\d)"
)
# With each code span as \0: a stray backtick, or a link that could take in a span's first one.
_ENTANGLED = re.compile(
    r"`|\[\[[^\[\]\0]*+\0|\]\((?![^\s()\0]*+\))|://[^\s\0:]*+\0|\]\[[^\[\]\0]*+\0|<[^\s<>\0]++\0"
)
_FOOTNOTE_BELOW = re.compile(r"\n[ \t>]*+\[\^[^\s\[\]]++\]:")  # it ends the paragraph, and any code
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&lt;")


@dataclass(frozen=True)
class Stretch:
    """A part of a text. Code is `sure` if every reader takes it for code.

    Obsidian's parser is not CommonMark. It has math, comments and footnotes, and each of those can
    swallow the mark that opens some code, whose text would then be read as Markdown.
    """

    kind: Kind
    start: int
    end: int
    sure: bool = False


class Stretches:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = markdown.commonmark_blocks(text)
        self._lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        code = list(self._code())
        self.without_code = _masked(text, code)
        if self._shares(self.without_code, code, ("$$", "%%")):
            code = [replace(one, sure=False) for one in code]
        math = [Stretch("math", *found.span()) for found in MATH.finditer(self.without_code)]
        self.all = list(_with_prose(sorted(code + math, key=lambda one: one.start), len(text)))
        self._starts = [one.start for one in self.all]

    def at(self, position: int) -> Stretch:
        return self.all[bisect_right(self._starts, position) - 1]

    def extent(self, token: Token) -> tuple[int, int]:
        """The start and end of a block's lines, without the last line end."""
        first, last = token.map or (0, 0)
        return self._lines[first], self._lines[last] - 1

    def is_closed(self, fence: Token) -> bool:
        first, last = fence.map or (0, 0)
        return last - first - 2 == len(fence.content.removesuffix("\n").split("\n")) or (
            not fence.content and last - first == 2
        )

    def _code(self) -> Iterator[Stretch]:
        in_table = False
        for token in self.tokens:
            if token.type in ("table_open", "table_close"):
                in_table = token.nesting > 0
            elif token.type == "fence":
                sure = self.is_closed(token) and token.markup not in token.content
                yield Stretch("code", *self.extent(token), sure)
            elif token.type == "code_block":  # to Obsidian it may be the rest of a footnote
                yield Stretch("code", *self.extent(token))
            elif token.type == ("tr_open" if in_table else "inline"):
                yield from self._spans(*self.extent(token), in_table)

    def _spans(self, start: int, end: int, in_table: bool) -> list[Stretch]:
        block = self.text[start:end]
        found = [Stretch("code", *span) for span in code_spans(block)]
        rest = _masked(block, found)
        spans = [Stretch("code", start + one.start, start + one.end) for one in found]
        marks = ("$", "\n", "|") if in_table else ("$", "\n")
        sure = not _ENTANGLED.search(rest) and not self._shares(rest, spans, marks)
        sure = sure and not _FOOTNOTE_BELOW.search(block)
        return [replace(one, sure=sure) for one in spans]

    def _shares(self, rest: str, code: list[Stretch], marks: tuple[str, ...]) -> bool:
        """Whether one of these marks stands both in the code and around it."""
        inside = "\0".join(self.text[one.start : one.end] for one in code)
        return any(mark in rest and mark in inside for mark in marks)


def code_spans(block: str) -> Iterator[tuple[int, int]]:
    """Where each code span of one paragraph starts and ends."""
    if "`" not in block:
        return
    runs = [found for found in _TICKS.finditer(block) if found[2]]
    closers: dict[int, re.Match[str]] = {}
    pairs = []
    for run in reversed(runs):
        escaped = len(run[1]) % 2
        if closer := closers.get(len(run[2]) - escaped):
            pairs.append((run.start(2) + escaped, closer.end()))
        closers[len(run[2])] = run
    done = 0
    for start, end in reversed(pairs):
        if start >= done:
            yield start, end
            done = end


def unescaped(text: str) -> str:
    """Markdown for a terminal or a model, where an escape would be taken for part of the words."""
    if not _ESCAPE.search(text):
        return text
    pieces = ((one.kind, text[one.start : one.end]) for one in Stretches(text).all)
    return "".join(
        _ESCAPE.sub(lambda found: found[1] or "<", piece) if kind == "prose" else piece
        for kind, piece in pieces
    )


def _masked(text: str, code: list[Stretch]) -> str:
    return "".join(
        "\0" * (one.end - one.start) if one.kind == "code" else text[one.start : one.end]
        for one in _with_prose(code, len(text))
    )


def _with_prose(others: list[Stretch], length: int) -> Iterator[Stretch]:
    at = 0
    for one in others:
        if one.start > at:
            yield Stretch("prose", at, one.start)
        yield one
        at = one.end
    yield Stretch("prose", at, length)
