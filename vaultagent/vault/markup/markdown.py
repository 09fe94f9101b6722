"""Small pieces of Obsidian-flavoured Markdown, written so that they mean only what they say."""

import json
import re
from collections.abc import Sequence
from functools import cache
from urllib.parse import quote

from markdown_it import MarkdownIt, rules_block
from markdown_it.token import Token

from vaultagent.vault.markup import plain_words, syntax

_ACTIVE = re.compile(
    r"""
    (?=[\\`*\[\]_~=%\#&^:]) (?:             # most characters are passed over at once
      [\\`*\[\]]
    | (?<![^\W_])_ | _(?![^\W_])            # snake_case is not emphasis
    | ~(?=~) | (?<=~)~ | =(?==) | (?<==)=   # strikethrough, highlight
    | %(?=%) | (?<=%)%                      # comment
    | (?<![^\W_])(?<!/)\#(?=\S)             # tag
    | &(?=\#?\w+;)                          # entity
    | \^(?=[\w-]+\s*$)                      # block id
    | (?<=:):(?=\s)                         # Dataview's inline field
    | (?<=\w)(?<!http)(?<!https):(?=//)     # a bare link that opens an application
    )
    """,
    re.VERBOSE,
)
# A star that multiplies, or starts a code for a keypad, though it may look like emphasis.
LITERAL_STAR = re.compile(
    r"(?<=[A-Za-z0-9)])\*(?=[A-Za-z0-9(])|(?<![*\\])\*(?=#?\d[\d*]{0,30}#(?!\*))"
)
_TAG_OPENING = re.compile(r"<(?=[A-Za-z/!?]|$)")
_BLOCK_OPENING = re.compile(
    r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?!~~[^\s~]|==[^\s=])(?=[#>|=:~]|[-+](?:[\s|:-]|$)))", re.M
)
_STARTS_A_BLOCK = re.compile(r"[-*+] |\d+[.)] |[#>|]|```|~~~|\$\$\n|\*\*\*$", re.M)


@cache
def parser(owners_marks: bool = False) -> MarkdownIt:
    """The parser of Obsidian's Markdown. With `owners_marks` it reads highlights and wikilinks.

    Most tags arrive as text, and every link is parsed so it can be judged.
    """
    parsing = _commonmark(html=False).use(syntax.add_formatting)
    return parsing.use(syntax.add_owners_marks) if owners_marks else parsing


def blocks(text: str) -> list[Token]:
    """Only the block structure, which is much quicker to find than the rest."""
    return _blocks(parser(), text)


def commonmark_blocks(text: str, html: bool = False) -> list[Token]:
    """The block structure to a reader that knows no math, footnotes or callouts."""
    return _blocks(_kept_commonmark(html), text)


def prose(text: str) -> list[str]:
    """The plain words of each paragraph, list item and table row, with math as it was typed.

    Code blocks, footnotes, struck words and embedded files are left out.
    """
    return plain_words.paragraphs(parser(owners_marks=True).parse(text))


def escape(text: str) -> str:
    """Plain text for the inside of a line."""
    return _TAG_OPENING.sub("&lt;", _ACTIVE.sub(r"\\\g<0>", text))


def escape_dollars_too(text: str) -> str:
    """As `escape`, for a piece of a line whose other pieces may hold dollars."""
    return escape(text).replace("$", "\\$")


def guard_line_starts(paragraph: str) -> str:
    """Keep a paragraph's lines from being read as headings, lists, quotes or tables."""
    return _BLOCK_OPENING.sub(r"\g<0>\\", paragraph)


def literal(text: str) -> str:
    """Plain text as one paragraph."""
    line = escape(" ".join(text.split()))
    return guard_line_starts(line.replace("$", "\\$") if line.count("$") > 1 else line)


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


def math(tex: str, display: bool = False) -> str:
    """A formula. One for `display` is a block of its own."""
    return f"$$\n{tex.strip()}\n$$" if display else f"${' '.join(tex.split())}$"


def footnote(label: str, text: str) -> str:
    """The definition of the footnote `[^label]`. `text` is Markdown, of any number of blocks."""
    first, *rest = ("\n" + text if _STARTS_A_BLOCK.match(text) else text).split("\n")
    return "\n".join([f"[^{label}]: {first}".rstrip(), *(line and f"    {line}" for line in rest)])


def callout(kind: str, title: str, body: str, fold: str = "") -> str:
    """`title` and `body` are Markdown. `fold` is "-" for a closed callout, "+" for an open one."""
    return quoted(f"[!{kind}]{fold} {title}".rstrip() + (f"\n{body}" if body else ""))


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


def _commonmark(html: bool) -> MarkdownIt:
    parsing = MarkdownIt("commonmark", {"html": html, "maxNesting": 60})
    parsing.enable(["table", "strikethrough"])
    # A line that opens a fence and also reads as a table's head is a fence, as it is in GFM.
    parsing.block.ruler.before("table", "fence_before_table", rules_block.fence)
    parsing.validateLink = lambda url: True  # type: ignore[method-assign]
    return parsing


_kept_commonmark = cache(_commonmark)


def _blocks(parsing: MarkdownIt, text: str) -> list[Token]:
    tokens: list[Token] = []
    parsing.block.parse(text, parsing, {}, tokens)
    return tokens


def _longest_ticks(code: str) -> int:
    return max(map(len, re.findall("`+", code)), default=0)


def as_json(value: object, indent: int | None = None, ascii_only: bool = True) -> str:
    """JSON for a fence or a comment, which can neither end the comment nor run as a template."""
    text = json.dumps(value, indent=indent, ensure_ascii=ascii_only)
    return text.replace("%", "\\u0025").replace("<", "\\u003c")
