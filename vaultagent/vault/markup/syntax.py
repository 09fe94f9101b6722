"""Parser rules for what Obsidian adds to CommonMark.

| Syntax | Tokens |
|---|---|
| `$x$`, `$$x$$` | `math_inline`, whose markup is its dollars, and `math_block` |
| `[^1]`, `[^1]: …`, `^[…]` | `footnote_mark`, `footnote_reference_open`, `footnote_inline_open` |
| `> [!note]- Title` | `callout_title_open`, first in its quote, whose markup is `[!note]-` |
| `<sub>`, `<sup>`, `<del>` | `sub_open`, `sup_open`, `s_open` |
| `==x==`, `[[Note]]` | `mark_open`, `wikilink` |

mdit-py-plugins reads the definitions of footnotes. Its rules for math and for footnote marks take
quadratic time on a text with many openings, and its math cannot follow a paragraph directly.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.helpers import parseLinkLabel
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_def

# One dollar opens math if no space follows. The next closes it, unless a space is before that
# one or a digit is after it, as in "$5 or $6".
MATH = re.compile(
    r"(?s:\$\$(?P<display>(?:\\.|[^$\\]|\$(?!\$))++)\$\$)"
    r"|\$(?!\s)(?P<inline>(?:\\.|[^$\\`\n])++)(?<!\s)\$(?!\d)"
)
# By that rule "5$/month or 50$/year" and "$5, or 6$" hold math, which nobody means.
_TWO_PRICES = re.compile(r"(?:(?<=\d)\$|\$\d[\d.,]*+ [^\W\d]{2})[^$\\^_={}]*+(?<=\d)\$")
_FOOTNOTE_MARK = re.compile(r"\[\^(?P<label>[^\s\[\]]{1,100}+)\]")
_CALLOUT = re.compile(r"\[!(?P<kind>[\w-]{1,40})(?:\|[^\[\]]{0,80})?\](?!\()(?P<fold>[+-]?)")
_TAG = re.compile(r"<(?P<closing>/?)(?P<name>su[bp]|del|s)(?: [^<>\n]{0,200})?>", re.IGNORECASE)
_WIKILINK = re.compile(r"(?P<embed>!?)\[\[(?P<inside>[^\[\]\n]{1,500}+)\]\]")


def add_formatting(parser: MarkdownIt) -> None:
    """Math, footnotes, callouts, and the tags for sub- and superscripts and struck words."""
    blocks, inlines = parser.block.ruler, parser.inline.ruler
    blocks.before("table", "callout_title", _callout_title)
    blocks.before("table", "math_block", _math_block, {"alt": ["paragraph"]})
    blocks.before("reference", "footnote", footnote_def, {"alt": ["paragraph", "reference"]})
    inlines.push("math", _math)
    inlines.push("footnote_mark", _footnote_mark)
    inlines.push("footnote_inline", _footnote_inline)
    inlines.push("tag", _tag)
    parser.core.ruler.after("inline", "pairs", _pair_marks)


def add_owners_marks(parser: MarkdownIt) -> None:
    """Highlights and wikilinks."""
    parser.inline.ruler.push("highlight", _highlight)
    parser.inline.ruler.push("wikilink", _wikilink)


def is_meant(math: re.Match[str]) -> bool:
    """Whether a match of `MATH` is a formula, and not what stands between two prices."""
    return not _TWO_PRICES.fullmatch(math.string, *math.span())


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _callout_title(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not state.tokens or state.tokens[-1].type != "blockquote_open":
        return False
    line = _line(state, start)
    if state.is_code_block(start) or not (found := _CALLOUT.match(line)):
        return False
    opening = state.push("callout_title_open", "p", 1)
    opening.markup = f"[!{found['kind']}]{found['fold']}"
    title = state.push("inline", "", 0)
    title.content, title.children = line[found.end() :].strip(), []
    opening.meta = {"default": "" if title.content else found["kind"].capitalize()}  # the title
    opening.map = title.map = [start, start + 1]
    state.push("callout_title_close", "p", -1)
    state.line = start + 1
    return True


def _math_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Math over several lines. `$$x$$` on one line is left to the rule for a line's inside."""
    if not state.src.startswith("$$", state.bMarks[start] + state.tShift[start]):
        return False
    if state.is_code_block(start) or (silent and _is_math_open(state, start)):
        return False
    if (last := _closing_line(state, start, end)) is None:
        return False
    if not silent:
        token = state.push("math_block", "math", 0)
        token.content = state.getLines(start, last + 1, state.sCount[start], False).strip()[2:-2]
        token.markup, token.map = "$$", [start, last + 1]
        state.line = last + 1
    return True


def _closing_line(state: StateBlock, start: int, end: int) -> int | None:
    opening = _line(state, start)[2:]
    if "$$" in opening:
        return None
    may_have_gaps = not opening or opening.lstrip().startswith("\\")
    for number in range(start + 1, end):
        line = _line(state, number)
        leaves = state.sCount[number] < state.blkIndent if line else not may_have_gaps
        if leaves:
            return None
        if "$$" in line:
            return number if line.index("$$") == len(line) - 2 else None
    return None


def _is_math_open(state: StateBlock, below: int) -> bool:
    """Whether the paragraph that is being read has opened math above this line."""
    for number in range(below - 1, state.line - 1, -1):
        if marks := _line(state, number).count("$$"):
            return marks % 2 == 1
    return False


def _math(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "$":
        return False
    found = MATH.match(state.src, state.pos, state.posMax)
    if not found or not found[0].strip("$ \t\n"):
        return _skip(state, silent, "$$")
    if not is_meant(found):
        return False
    if not silent:
        token = state.push("math_inline", "math", 0)
        token.content = found["display"] or found["inline"]
        token.markup = "$$" if found["display"] else "$"
    state.pos = found.end()
    return True


def _skip(state: StateInline, silent: bool, text: str) -> bool:
    """Take `text` as plain, so that its second character opens nothing."""
    if not state.src.startswith(text, state.pos, state.posMax):
        return False
    if not silent:
        state.pending += text
    state.pos += len(text)
    return True


def _footnote_mark(state: StateInline, silent: bool) -> bool:
    # The parser is silent while it looks for the end of a link's label. It would take a mark in
    # there for a second link, and give up the first.
    if silent or not (found := _FOOTNOTE_MARK.match(state.src, state.pos, state.posMax)):
        return False
    token = state.push("footnote_mark", "", 0)
    token.content, token.meta = found[0], {"label": found["label"]}
    state.pos = found.end()
    return True


def _footnote_inline(state: StateInline, silent: bool) -> bool:
    if silent or not state.src.startswith("^[", state.pos, state.posMax):
        return False
    if state.level >= state.md.options["maxNesting"] - 1:
        return False
    end = parseLinkLabel(state, state.pos + 1)
    if end <= state.pos + 2 or state.src.startswith("(", end + 1):  # a caret, and then a link
        return False
    limit = state.posMax
    state.push("footnote_inline_open", "", 1)
    state.pos, state.posMax = state.pos + 2, end
    state.md.inline.tokenize(state)
    state.push("footnote_inline_close", "", -1)
    state.pos, state.posMax = end + 1, limit
    return True


def _tag(state: StateInline, silent: bool) -> bool:
    if not (found := _TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        name = found["name"].lower().replace("del", "s")
        _push_half(state, found[0], name, opens=not found["closing"], closes=bool(found["closing"]))
    state.pos = found.end()
    return True


def _highlight(state: StateInline, silent: bool) -> bool:
    if not state.src.startswith("==", state.pos, state.posMax):
        return False
    if not silent:
        at = state.pos
        before, after = state.src[at - 1 : at], state.src[at + 2 : at + 3]
        _push_half(state, "==", "mark", opens=bool(after.strip()), closes=bool(before.strip()))
    state.pos += 2
    return True


def _wikilink(state: StateInline, silent: bool) -> bool:
    if silent or not (found := _WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    token = state.push("wikilink", "", 0)
    token.content, token.markup = found["inside"], found["embed"]
    state.pos = found.end()
    return True


def _push_half(state: StateInline, typed: str, name: str, *, opens: bool, closes: bool) -> None:
    """One half of a pair, which is plain text unless the other half is found."""
    token = state.push("text_special", "", 0)
    token.content, token.meta = typed, {"pair": name, "opens": opens, "closes": closes}


def _pair_marks(state: StateCore) -> None:
    for block in state.tokens:
        waiting: list[dict[str, Token]] = [{}]  # the open halves in each link or emphasis
        for token in block.children or ():
            if token.nesting > 0:
                waiting.append({})
            elif token.nesting < 0 and len(waiting) > 1:
                waiting.pop()
            elif name := token.meta.get("pair"):
                if token.meta["closes"] and name in waiting[-1]:
                    _pair(waiting[-1].pop(name), token, name)
                elif token.meta["opens"]:
                    waiting[-1][name] = token


def _pair(opening: Token, closing: Token, name: str) -> None:
    mark = {"s": "~~", "mark": "=="}.get(name)
    opening.type, opening.nesting, opening.markup = f"{name}_open", 1, mark or f"<{name}>"
    closing.type, closing.nesting, closing.markup = f"{name}_close", -1, mark or f"</{name}>"
    opening.tag = closing.tag = name
    opening.content = closing.content = ""
