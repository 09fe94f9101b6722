"""Mends a table's row that has more cells than its head, which a parser would cut short."""

import re

from vaultagent.vault.markup import markdown, syntax

_BAR = re.compile(r"(?<!\\)\|")
_HOLDS_BARS = re.compile(rf"\\.|`[^`]++`|\[\[[^\[\]]++\]\]|{syntax.MATH.pattern}")
_DIVIDER = re.compile(r"\|[ :]*+-|-[ :]*+\|")


def with_whole_rows(text: str) -> str:
    """The text with each surplus bar escaped, first those in math, in code and in wikilinks."""
    if not _DIVIDER.search(text):
        return text
    lines = text.split("\n")
    width = 0
    for token in markdown.blocks(text):
        if token.type == "table_open":
            width = 0
        elif token.type == "th_open":
            width += 1
        elif token.type == "tr_open" and token.map and width:
            lines[token.map[0]] = _fitted(lines[token.map[0]], width)
    return "\n".join(lines)


def _fitted(row: str, width: int) -> str:
    if len(_between_cells(row)) < width:
        return row
    row = _HOLDS_BARS.sub(lambda found: _BAR.sub(r"\\|", found[0]), row)
    surplus = set(_between_cells(row)[width - 1 :])
    return _BAR.sub(lambda bar: "\\|" if bar.start() in surplus else "|", row)


def _between_cells(row: str) -> list[int]:
    """Where the bars are that have some of the row's text on both sides."""
    start, end = len(row) - len(row.lstrip(" \t>")), len(row.rstrip(" \t|"))
    return [bar.start() for bar in _BAR.finditer(row, start + 1, end)]
