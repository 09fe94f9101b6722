"""Makes a stranger's text safe to open in Obsidian. `authors` says whose text gets what.

Text is parsed and written out again from its tokens, so only what is listed here survives:
prose, headings, lists, quotes, tables, code and http(s) links. Nothing runs, queries the vault,
loads from the network, or becomes a wikilink, a tag or a comment.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from markdown_it.token import Token

from vaultagent.vault.markup import markdown

# Plugins claim fences by name (dataviewjs, tasks, button...), so unknown names are dropped.
_LANGUAGES = """
    asm bash c clojure cmake console cpp cs csharp css csv dart diff docker dockerfile elixir
    erlang fish go graphql groovy haskell hcl html http ini java javascript js json jsx julia
    kotlin latex lisp lua make makefile markdown matlab md nginx nix objectivec ocaml perl php
    powershell protobuf py python r rb ruby rust scala scheme scss sh shell sql swift tex text
    toml ts tsx typescript vim xml yaml yml zig zsh
"""
CODE_LANGUAGES = frozenset(_LANGUAGES.split())
_CONTROLS = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff\ud800-\udfff]"
)
_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
_HTML_LINE = re.compile(r"^[ \t>*+\d.)-]*(?=<(?!https?:)[A-Za-z/!?])", re.MULTILINE)
_WEB_LINK = re.compile(r"https?://[^/]", re.IGNORECASE)
ZERO_WIDTH = "\u200b"  # not white space to JavaScript, so Dataview does not trim it away
_PROPERTY_SYNTAX = re.compile(r"\[(?=\[)|!(?=\[)|\](?=\()|<(?=[A-Za-z/!])|`(?=\s*\$?=)")

# Given an image's URL, the path of its copy in the vault, if there is one.
SavedImage = Callable[[str], str | None]


def inert(text: str, *, top_heading: int = 3, saved: SavedImage | None = None) -> str:
    """Outside Markdown, made safe. Its highest heading gets the level `top_heading`."""
    tokens = markdown.parser().parse(_CONTROLS.sub("", text))
    levels = [int(token.tag[1]) for token in tokens if token.type == "heading_open"]
    rewriter = _Rewriter(top_heading - min(levels, default=top_heading), saved)
    return _without_templater("\n\n".join(rewriter.blocks(iter(tokens))))


def inert_line(text: str) -> str:
    """Outside plain text, made safe as one line of Markdown."""
    return _without_templater(_without_math(markdown.literal(_CONTROLS.sub("", text))))


def without_controls(text: str) -> str:
    return _CONTROLS.sub("", text)


def link_or_name(path: str) -> str:
    """A wikilink to a file of the vault, or its name as text if no link can hold it."""
    return markdown.wikilink(path) if markdown.can_link(path) else inert_line(path)


def inert_value(text: str) -> str:
    """Outside plain text for a property or a canvas label, where escapes would show."""
    line = " ".join(_CONTROLS.sub("", text).split())
    return _PROPERTY_SYNTAX.sub(rf"\g<0>{ZERO_WIDTH}", _without_templater(line))


def inert_tag(text: str) -> str | None:
    tag = re.sub(r"[^\w/-]+", "-", text.lower()).strip("-/_")[:40]
    return tag if re.search(r"[^\W\d]", tag) else None


def contained(text: str) -> str:
    """The owner's own Markdown, as typed, except for what would spill out of its section."""
    text = re.sub(r"\r\n?", "\n", text)
    if text.count("%%") % 2:
        text = "\\%\\%".join(text.rsplit("%%", 1))
    # A copy is a new file to Templater, which would run a second time what the owner typed once.
    text = _without_templater(text)
    result = _closed(text)
    if _HTML_LINE.search(result) and _spills_as_html(result):
        return _closed(_HTML_LINE.sub(r"\g<0>\\", text))
    return result


def _spills_as_html(text: str) -> bool:
    """Obsidian reads HTML, where an open comment or `<pre>` takes in the headings after it."""
    tokens = markdown.blocks(f"{text}\n\n## next", html=True)
    return [at for at, token in enumerate(tokens) if _opens_section(token)] != [len(tokens) - 3]


def _opens_section(token: Token) -> bool:
    return token.type == "heading_open" and token.tag in ("h1", "h2") and not token.level


def _closed(text: str) -> str:
    lines = text.split("\n")
    end = len(lines)
    for token in markdown.blocks(f"{text}\n\n."):  # a fence that is left open takes in the stop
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
    return [url for url in dict.fromkeys(found) if _WEB_LINK.match(url)]


def _without_templater(text: str) -> str:
    """Templater reads rendered text, code included, so only a real character stops it."""
    return re.sub(r"(<|&lt;)(?=\\?%)", r"\1 ", text)


def _without_math(text: str) -> str:
    return text.replace("$", "\\$") if text.count("$") > 1 else text


def _without_dataview(code: str) -> str:
    return re.sub(r"\A(\s*)(?=\$?=)", rf"\1{ZERO_WIDTH}", code)


class _Rewriter:
    def __init__(self, heading_shift: int, saved: SavedImage | None) -> None:
        self._heading_shift = heading_shift
        self._saved = saved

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
                code = _without_dataview(_CONTROLS.sub("", token.content))
                return markdown.fence(code, known) if code.strip() else ""
            case "blockquote_open":
                inner = "\n\n".join(self.blocks(tokens))
                return markdown.quoted(inner) if inner else ""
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
        dollars = sum(child.content.count("$") for child in children if child.type == "text")
        pieces: list[tuple[bool, str]] = []  # (is plain text, content)
        for plain, content in self._pieces(children, line_break):
            if plain and pieces and pieces[-1][0]:
                content = pieces.pop()[1] + content  # syntax can form across a dropped link
            pieces.append((plain, content))
        line = ""
        for plain, content in pieces:
            if plain:
                parts = _BREAK_TAG.split(_CONTROLS.sub("", content))
                content = line_break.join(markdown.escape(re.sub(r"\s", " ", p)) for p in parts)
                content = content.replace("$", "\\$") if dollars > 1 else content
            elif content.startswith(("[", "![")) and line.endswith(("!", "^")):
                line = f"{line[:-1]}\\{line[-1]}"
            elif content.startswith("`") and line.endswith("`"):
                line += " "
            line += content
        return line.strip()

    def _pieces(self, children: Sequence[Token], line_break: str) -> Iterator[tuple[bool, str]]:
        url = ""  # of the link being written
        depth = 0
        for at, token in enumerate(children):
            if token.type == "link_open":
                depth += 1
                target = str(token.attrs["href"])
                if depth == 1 and _WEB_LINK.match(target) and _has_words(children, at):
                    url = target
                    yield False, "["
            elif token.type == "link_close":
                depth -= 1
                if depth == 0 and url:
                    yield False, markdown.link("", url)[1:]
                    url = ""
            elif token.type == "image":
                yield (True, token.content) if url else self._image(token)
            elif token.type == "code_inline":
                yield False, markdown.code_span(_without_dataview(token.content))
            elif token.type in ("softbreak", "hardbreak"):
                yield False, line_break
            elif token.nesting:
                yield False, token.markup.replace("_", "*")
            elif token.content:
                yield True, token.content

    def _image(self, token: Token) -> tuple[bool, str]:
        url = str(token.attrs["src"])
        if not _WEB_LINK.match(url):
            return True, ""
        path = self._saved(url) if self._saved else None
        return False, f"!{markdown.wikilink(path)}" if path else markdown.link("🖼", url)


def _has_words(children: Sequence[Token], opening: int) -> bool:
    """Whether the link that opens here has a label other than an image."""
    for at in range(opening + 1, len(children)):
        token = children[at]
        if token.type == "link_close":
            break
        if token.type in ("text", "code_inline") and token.content.strip():
            return True
    return False
