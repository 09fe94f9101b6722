"""Makes a stranger's text safe to open in Obsidian. `authors` says whose text gets what.

Text is parsed and written out again from its tokens, so only what is listed here survives:
prose, headings, lists, quotes, callouts, tables, code, math, footnotes, struck words, sub- and
superscripts, and http(s) links. Nothing runs, queries the vault, loads from the network, or becomes
a wikilink, a tag, a task, a highlight or a comment.
"""

import re
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

from vaultagent.vault.markup import markdown, syntax, tex
from vaultagent.vault.markup.inert_inline import (
    CONTROLS,
    WEB_LINK,
    InlineWriter,
    SavedImage,
    without_dataview,
)
from vaultagent.vault.markup.links import without_code
from vaultagent.vault.markup.table_rows import with_whole_rows
from vaultagent.vault.markup.tex import ZERO_WIDTH

# Plugins claim fences by name (dataviewjs, tasks, button...), so unknown names are dropped.
_LANGUAGES = """
    asm bash c clojure cmake console cpp cs csharp css csv dart diff docker dockerfile elixir
    erlang fish go graphql groovy haskell hcl html http ini java javascript js json jsx julia
    kotlin latex lisp lua make makefile markdown matlab md nginx nix objectivec ocaml perl php
    powershell protobuf py python r rb ruby rust scala scheme scss sh shell sql swift tex text
    toml ts tsx typescript vim xml yaml yml zig zsh
"""
CODE_LANGUAGES = frozenset(_LANGUAGES.split())
TEMPLATER = re.compile(r"(?i)(?:<|&lt;|&#0*60;|&#x0*3c;)(?=\\?%|&#0*37;|&#x0*25;|&percnt;)")
_ESCAPE_OR_MATH = re.compile(rf"\\.|{syntax.MATH.pattern}")
_HTML_LINE = re.compile(r"^[ \t>*+\d.)-]*(?=<(?!https?:)[A-Za-z/!?])", re.MULTILINE)
SOURCE_LABEL = "-source"  # ends a footnote's label where the owner has used the same one
_ACTIVE_IN_A_VALUE = re.compile(
    r"!(?=\[)|\](?=\((?!https?://))|<(?=[A-Za-z/!])|`(?=\s*\$?=)|[`~]{2}(?=[`~]\s*\w)"
)
_PROPERTY_SYNTAX = re.compile(r"\[(?=\[)|!(?=\[)|\](?=\()|<(?=[A-Za-z/!])|`(?=\s*\$?=)")


def inert(
    text: str, *, top_heading: int = 3, saved: SavedImage | None = None, clipped: bool = False
) -> str:
    """Outside Markdown, made safe. Its highest heading gets the level `top_heading`.

    A text that the owner has `clipped` also keeps its highlights and wikilinks, which are theirs.
    """
    text = re.sub(r"\r\n?", "\n", CONTROLS.sub("", text))
    tokens = markdown.parser(owners_marks=clipped).parse(with_whole_rows(text))
    levels = [int(token.tag[1]) for token in tokens if token.type == "heading_open"]
    inside = InlineWriter(saved, _footnote_labels(tokens))
    rewriter = _Rewriter(top_heading - min(levels, default=top_heading), inside)
    blocks = rewriter.blocks(iter(tokens))
    return _without_templater("\n\n".join([*blocks, *rewriter.nested_footnotes]))


def inert_line(text: str) -> str:
    """Outside plain text, made safe as one line of Markdown."""
    return _without_templater(markdown.literal(CONTROLS.sub("", text)))


def inert_prose(text: str) -> str:
    """As `inert_line`, for words that may quote a formula, which stays one."""
    line = " ".join(CONTROLS.sub("", text).split())
    formulas = (one for one in _ESCAPE_OR_MATH.finditer(line) if one[0].startswith("$"))
    pieces, at = [], 0
    for one in formulas:
        runs_on = line[one.end() : one.end() + 1].isalnum()  # as in $HOME/$USER
        if syntax.is_meant(one) and not runs_on:
            pieces += [markdown.escape_dollars_too(line[at : one.start()]), one[0]]
            at = one.end()
    rest = markdown.escape_dollars_too(line[at:])
    return inert(markdown.guard_line_starts("".join(pieces) + rest)) if pieces else inert_line(text)


def without_controls(text: str) -> str:
    return CONTROLS.sub("", text)


def link_or_name(path: str) -> str:
    """A wikilink to a file of the vault, or its name as text if no link can hold it."""
    return markdown.wikilink(path) if markdown.can_link(path) else inert_line(path)


def inert_value(text: str) -> str:
    """Outside plain text for a property or a canvas label, where escapes would show."""
    line = " ".join(CONTROLS.sub("", text).split())
    return _PROPERTY_SYNTAX.sub(rf"\g<0>{ZERO_WIDTH}", _safe_to_render(line))


def own_value(text: str) -> str:
    """The text of one of the owner's properties, less what a plugin would run or load from it."""
    return _ACTIVE_IN_A_VALUE.sub(rf"\g<0>{ZERO_WIDTH}", _safe_to_render(text))


def _safe_to_render(value: str) -> str:
    """A plugin that shows a value as Markdown decodes its entities and typesets its math."""
    value = TEMPLATER.sub(r"\g<0> ", value)
    if value.count("$") < 2:
        return value
    return tex.HAZARDOUS_COMMAND.sub(rf"\g<0>{ZERO_WIDTH}", value)


def inert_tag(text: str) -> str | None:
    tag = re.sub(r"[^\w/-]+", "-", text.lower()).strip("-/_")[:40]
    return tag if re.search(r"[^\W\d]", tag) else None


def contained(text: str) -> str:
    """The owner's own Markdown, as typed, except for what would spill out of its section."""
    text = re.sub(r"\r\n?", "\n", text)
    if text.count("%%") % 2:
        text = "\\%\\%".join(text.rsplit("%%", 1))
    # A copy is a new file to Templater, which would run a second time what the owner typed once.
    text = _without_open_math(_without_templater(text))
    result = _closed(text)
    if _HTML_LINE.search(result) and _spills_as_html(result):
        return _closed(_HTML_LINE.sub(r"\g<0>\\", text))
    return result


def _without_open_math(text: str) -> str:
    """A line that starts with `$$` takes in all that follows, up to the source's first formula."""
    marks = list(re.finditer(r"(?<!\\)\$\$", without_code(text))) if "$$" in text else []
    at = marks[-1].start() if len(marks) % 2 else None
    if at is None or text[:at].rpartition("\n")[2].strip(" "):
        return text
    return f"{text[:at]}\\$\\${text[at + 2 :]}"


def _spills_as_html(text: str) -> bool:
    """Obsidian reads HTML, where an open comment or `<pre>` takes in the headings after it."""
    tokens = markdown.commonmark_blocks(f"{text}\n\n## next", html=True)
    return [at for at, token in enumerate(tokens) if _opens_section(token)] != [len(tokens) - 3]


def _opens_section(token: Token) -> bool:
    return token.type == "heading_open" and token.tag in ("h1", "h2") and not token.level


def _closed(text: str) -> str:
    lines = text.split("\n")
    end = len(lines)
    # A fence that is left open takes in the stop.
    for token in markdown.commonmark_blocks(f"{text}\n\n."):
        if token.level or not token.map:
            continue
        first, last = token.map[0], token.map[1] - 1
        if _opens_section(token):
            lines[first] = "### " + lines[first].lstrip("# ")
            if last > first:
                lines[last] = ""
        elif token.type == "fence" and last >= end:
            lines.append(token.markup)
    return "\n".join(lines)


def image_urls(text: str) -> list[str]:
    tokens = (child for token in markdown.parser().parse(text) for child in token.children or ())
    found = (str(token.attrs["src"]) for token in tokens if token.type == "image")
    return [url for url in dict.fromkeys(found) if WEB_LINK.match(url)]


def _without_templater(text: str) -> str:
    """Templater reads rendered text, code included, so only a real character stops it."""
    return re.sub(r"(<|&lt;)(?=\\?%)", r"\1 ", text)


def _footnote_labels(tokens: Sequence[Token]) -> dict[str, str]:
    """A label of letters, digits and dashes for each footnote, by its own label in lower case."""
    own = [one.meta["label"] for one in tokens if one.type == "footnote_reference_open"]
    taken = {label.lower() for label in own}
    labels: dict[str, str] = {}
    number = 0
    for label in own:
        if re.fullmatch(r"[\w-]{1,100}", label) and not label.lower().endswith(SOURCE_LABEL):
            labels.setdefault(label.lower(), label)
        while label.lower() not in labels:
            number += 1
            if str(number) not in taken:
                labels[label.lower()] = str(number)
    return labels


class _Rewriter:
    def __init__(self, heading_shift: int, inside: InlineWriter) -> None:
        self.nested_footnotes: list[str] = []  # from quotes and lists, to go at the end
        self._heading_shift = heading_shift
        self._inside = inside

    def blocks(self, tokens: Iterator[Token]) -> list[str]:
        """The blocks up to the token that closes their container."""
        blocks = []
        for token in tokens:
            if token.nesting < 0:
                break
            if block := self._block(token, tokens):
                blocks.append(block)
        return blocks

    def _block(self, token: Token, tokens: Iterator[Token]) -> str:
        match token.type:
            case "paragraph_open":
                lines = (line.strip() for line in self._inline(tokens, "\n").split("\n"))
                return markdown.guard_line_starts("\n".join(filter(None, lines)))
            case "heading_open":
                level = min(6, int(token.tag[1]) + self._heading_shift)
                title = self._inline(tokens, " ")
                return f"{'#' * level} {title}" if title else ""
            case "fence" | "code_block":
                language = next(iter(token.info.lower().split()), "")
                known = language if language in CODE_LANGUAGES else ""
                code = without_dataview(CONTROLS.sub("", token.content))
                return markdown.fence(code, known) if code.strip() else ""
            case "blockquote_open":
                return _quote(self.blocks(tokens))
            case "callout_title_open":
                title = markdown.guard_line_starts(self._inline(tokens, " "))
                return f"{token.markup} {title}".rstrip()
            case "math_block":
                return tex.as_a_block(token.content)
            case "footnote_reference_open":
                return self._footnote(token, tokens)
            case "bullet_list_open":
                return markdown.listing(self.blocks(tokens))
            case "ordered_list_open":
                start = min(int(token.attrs.get("start", 1)), 999_999)
                return markdown.listing(self.blocks(tokens), start)
            case "list_item_open":
                return markdown.item(self.blocks(tokens))
            case "table_open":
                return self._table(tokens)
            case "hr":
                return "***"
        return ""

    def _footnote(self, opening: Token, tokens: Iterator[Token]) -> str:
        # A reader that knows no footnotes takes the indented blocks for code.
        text = "\n\n".join(map(_no_query, self.blocks(tokens)))
        footnote = markdown.footnote(self._inside.labels[opening.meta["label"].lower()], text)
        if opening.level:
            self.nested_footnotes.append(footnote)
        return "" if opening.level else footnote

    def _table(self, tokens: Iterator[Token]) -> str:
        rows: list[list[str]] = []
        for token in tokens:
            if token.type == "table_close":
                break
            if token.type == "tr_open":
                rows.append([])
            elif token.type in ("th_open", "td_open"):
                rows[-1].append(self._inline(tokens, "<br>"))
        return markdown.table(rows)

    def _inline(self, tokens: Iterator[Token], line_break: str) -> str:
        children = next(tokens).children or []
        next(tokens)
        return self._inside.write(children, line_break)


def _quote(blocks: Sequence[str]) -> str:
    """A quote, or a callout if its first block is a callout's first line."""
    if len(blocks) > 1 and blocks[0].startswith("[!") and not re.match(r"\d+\. ", blocks[1]):
        blocks = [f"{blocks[0]}\n{blocks[1]}", *blocks[2:]]
    return markdown.quoted("\n\n".join(blocks)) if blocks else ""


def _no_query(block: str) -> str:
    return ZERO_WIDTH + block if block.startswith(("=", "$=")) else block
