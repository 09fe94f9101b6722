"""Small pieces of Obsidian-flavoured Markdown, written so that they mean only what they say."""

import json
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token

_ACTIVE = re.compile(
    r"""
      [\\`*\[\]]
    | (?<![^\W_])_ | _(?![^\W_])            # snake_case is not emphasis
    | ~(?=~) | (?<=~)~ | =(?==) | (?<==)=   # strikethrough, highlight
    | %(?=%) | (?<=%)%                      # comment
    | (?<![^\W_])(?<!/)\#(?=\S)             # tag
    | &(?=\#?\w+;)                          # entity
    | \^(?=[\w-]+\s*$)                      # block id
    | (?<=:):(?=\s)                         # Dataview's inline field
    | (?<=\w)(?<!http)(?<!https):(?=//)     # a bare link that opens an application
    """,
    re.VERBOSE,
)
# A star that multiplies, or starts a code for a keypad, though it may look like emphasis.
LITERAL_STAR = re.compile(
    r"(?<=[A-Za-z0-9)])\*(?=[A-Za-z0-9(])|(?<![*\\])\*(?=#?\d[\d*]{0,30}#(?!\*))"
)
_TAG_OPENING = re.compile(r"<(?=[A-Za-z/!?]|$)")
_BLOCK_OPENING = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[#>|=:~]|[-+](?:[\s|:-]|$)))", re.M)


@cache
def parser(html: bool = False) -> MarkdownIt:
    """The Markdown parser. Tags arrive as text, and every link is parsed so it can be judged."""
    parsing = MarkdownIt("commonmark", {"html": html, "maxNesting": 60})
    parsing.enable(["table", "strikethrough"])
    parsing.validateLink = lambda url: True  # type: ignore[method-assign]
    return parsing


def blocks(text: str, html: bool = False) -> list[Token]:
    """Only the block structure, which is much quicker to find than the rest."""
    tokens: list[Token] = []
    parser(html).block.parse(text, parser(html), {}, tokens)
    return tokens


def prose(text: str) -> list[str]:
    """The plain words of each paragraph, list item and table row, with code left out."""
    paragraphs: list[str] = []
    tokens = parser().parse(text)
    for opening, token in pairwise(tokens):
        if token.type == "tr_open":
            paragraphs.append("")
        elif token.type == "inline":
            words = "".join(map(_words, token.children or ())).replace("🖼", "").strip()
            if opening.type in ("th_open", "td_open"):
                paragraphs[-1] += f"| {words} "
            else:
                paragraphs.append(words)
    return [paragraph for paragraph in paragraphs if paragraph]


def escape(text: str) -> str:
    """Plain text for the inside of a line."""
    return _TAG_OPENING.sub("&lt;", _ACTIVE.sub(r"\\\g<0>", text))


def guard_line_starts(paragraph: str) -> str:
    """Keep a paragraph's lines from being read as headings, lists, quotes or tables."""
    return _BLOCK_OPENING.sub(r"\g<0>\\", paragraph)


def literal(text: str) -> str:
    """Plain text as one paragraph."""
    return guard_line_starts(escape(" ".join(text.split())))


def link(label: str, url: str) -> str:
    """A Markdown link. `label` is Markdown already."""
    target = quote(url, safe="/:?#@!&+,;=%~*'", errors="replace")
    target = re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", target)
    return f"[{label}]({target})"


def wikilink(path: str, anchor: str = "", label: str = "") -> str:
    anchor = f"#{anchor}" if anchor else ""
    label = f"|{label}" if label else ""
    return f"[[{path.removesuffix('.md')}{anchor}{label}]]"


def can_link(path: str) -> bool:
    return not re.search(r"[#|^\[\]<\n]|%%", path)


def code_span(code: str) -> str:
    ticks = "`" * (_longest_ticks(code) + 1)
    pad = " " if code.startswith("`") or code.endswith("`") else ""
    return f"{ticks}{pad}{code}{pad}{ticks}"


def fence(code: str, language: str = "") -> str:
    return exact_fence(code.strip("\n").rstrip(), language)


def exact_fence(code: str, language: str) -> str:
    ticks = "`" * max(3, _longest_ticks(code) + 1)
    return "\n".join([ticks + language, code, ticks])


def after(lead: str, text: str) -> str:
    """`lead` and then `text`, on one line unless `text` starts with a block."""
    gap = "\n\n" if re.match(r"[-*+#>|]|```|~~~|\d+[.)] ", text) else " "
    return lead + gap + text


def quoted(text: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def listing(items: Sequence[str], start: int | None = None) -> str:
    """A bulleted list, or a numbered one from `start`."""
    lines = []
    for number, item in enumerate(items, start or 0):
        marker = "- " if start is None else f"{number}. "
        first, *rest = item.split("\n")
        lines.append(marker + first)
        lines.extend(" " * len(marker) + line if line else "" for line in rest)
    return "\n".join(lines)


def item(blocks: Sequence[str]) -> str:
    """The blocks of one list item. A nested list follows its parent's line directly."""
    text = ""
    for block in blocks:
        tight = block.startswith(("- ", "1. ")) and not text.endswith("|")
        text += ("" if not text else "\n" if tight else "\n\n") + block
    return text


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. Cells are single lines of Markdown."""
    width = max(map(len, rows))
    padded = [[*row, *[""] * (width - len(row))] for row in rows]
    lines = [[cell.replace("|", "\\|") for cell in row] for row in padded]
    lines.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _words(token: Token) -> str:
    if token.type.endswith("break"):
        return " "
    return token.content if token.type in ("text", "code_inline") else ""


def _longest_ticks(code: str) -> int:
    return max(map(len, re.findall("`+", code)), default=0)


def as_json(value: object, indent: int | None = None, ascii_only: bool = True) -> str:
    """JSON for a fence or a comment, which can neither end the comment nor run as a template."""
    text = json.dumps(value, indent=indent, ensure_ascii=ascii_only)
    return text.replace("%", "\\u0025").replace("<", "\\u003c")
