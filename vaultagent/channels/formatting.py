"""Between Markdown and a chat's text, whose styles are kept beside it and so need no escaping."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from vaultagent.vault.markup import markdown, plain_words, syntax, titles
from vaultagent.vault.markup.inert import contained, inert

MOST_UNITS = 4_000  # Telegram takes 4,096
MOST_SPANS = 100
VAULT_ONLY = "↗"  # a wikilink with this label is left out of a chat

_WIKILINK = re.compile(r"!?\[\[([^\[\]|#\n]+)(?:#[^\[\]|\n]*)?(?:\|([^\[\]\n]*))?\]\]")
_VISIBLE = re.compile(r"\S")
_STYLES = {
    "strong": "bold",
    "heading": "bold",
    "callout_title": "bold",
    "em": "italic",
    "s": "strikethrough",
    "link": "text_link",
    "blockquote": "blockquote",
}
# What belongs to the character before it: joiners, accents, variation selectors, skin tones.
_CLINGING = re.compile("(?<=\u200d).|[\u200d\u0300-\u036f\ufe0f\U0001f3fb-\U0001f3ff]")


@dataclass(frozen=True)
class Span:
    """`style` is named as in Telegram. The ends are counted in characters."""

    style: str
    start: int
    end: int
    url: str = ""


@dataclass(frozen=True)
class Formatted:
    text: str = ""
    spans: tuple[Span, ...] = ()

    def between(self, start: int, end: int) -> "Formatted":
        """The text from `start` to `end`, less the white space at its ends."""
        text = self.text[start:end]
        start += len(text) - len(text.lstrip())
        text = text.strip()
        moved = (
            Span(span.style, max(0, span.start - start), min(len(text), span.end - start), span.url)
            for span in self.spans
            if span.end > start and span.start < end
        )
        return Formatted(text, tuple(span for span in moved if span.start < span.end))


def units(text: str) -> int:
    """A text's length in UTF-16, by which Telegram counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def from_markdown(text: str) -> Formatted:
    tokens = _parser().parse(titles.set_apart(text))
    writer = _Writer({one.meta["label"] for one in tokens if one.type == "footnote_reference_open"})
    writer.write(tokens)
    spans = sorted(writer.spans, key=lambda span: (span.start, -span.end))
    return Formatted(writer.text, tuple(spans)).between(0, len(writer.text))


def to_markdown(said: Formatted, outside: bool) -> str:
    """A chat's text as Markdown for a note. Of its styles, only hidden links and code are kept."""
    has_url = any(span.style == "url" for span in said.spans)

    def plain(text: str) -> str:
        if outside:
            return markdown.escape_dollars_too(text)
        return text.replace("`", "\\`") if has_url else text  # two stray ones would hide the link

    written, at = "", 0
    for span in sorted(said.spans, key=lambda span: (span.start, -span.end)):
        words = said.text[span.start : span.end]
        if span.start < at or not (piece := _piece(span, words)):
            continue
        written += plain(said.text[at : span.start])
        if span.style == "text_link":  # "![" would make a picture of it
            written = re.sub(r"!$", r"\\!", written)
        written, at = written + piece, span.end
    written = (written + plain(said.text[at:])).encode(errors="replace").decode().strip()
    return inert(written) if outside else contained(written)


def split(whole: Formatted) -> Iterator[Formatted]:
    """Parts that each fit a message, cut between paragraphs, else lines, else words."""
    start = 0
    while word := _VISIBLE.search(whole.text, start):
        rest = whole.between(word.start(), word.start() + MOST_UNITS + 2)
        fitting = rest.text[:MOST_UNITS].encode("utf-16-le", "replace")[: 2 * MOST_UNITS]
        end = len(fitting.decode("utf-16-le", "ignore"))
        if len(rest.spans) > MOST_SPANS:
            end = min(end, max(1, rest.spans[MOST_SPANS].start))
        if end < len(rest.text):
            end = _cut(rest.text, end)
        yield rest.between(0, end)
        start = word.start() + end


def _cut(text: str, latest: int) -> int:
    for gap in ("\n\n", "\n", " "):
        if (at := text.rfind(gap, latest // 2, latest + 1)) > 0:
            return at
    places = range(latest, max(0, latest - 30), -1)
    return next((at for at in places if not _CLINGING.match(text, at)), latest)


def _piece(span: Span, words: str) -> str:
    line = " ".join(words.split())
    match span.style:
        case "text_link" if re.match(r"(?i)https?://", span.url):
            return markdown.link(markdown.escape_dollars_too(line or span.url), span.url)
        case "url" if "://" not in words:  # a word such as notes.md is marked as one too
            return f"https://{words}" if "/" in words else ""
        case "code" if line:
            return markdown.code_span(line)
        case "pre" if line:
            return f"\n{markdown.fence(words)}\n"
    return ""


@cache
def _parser() -> MarkdownIt:
    def wikilink(state: StateInline, silent: bool) -> bool:
        if not (found := _WIKILINK.match(state.src, state.pos, state.posMax)):
            return False
        if not silent and found[2] != VAULT_ONLY:
            parts = found[1].split("/")  # a day's note means little without its folder
            name = "/".join(parts[-2:]) if re.fullmatch(r"[\d-]{10}", parts[-1]) else parts[-1]
            state.push("wikilink", "", 0).content = found[2] or name
        state.pos = found.end()
        return True

    def literal(state: StateInline, silent: bool) -> bool:
        found = markdown.LITERAL_STAR.match(state.src, state.pos)
        if not found or found.end() > state.posMax:
            return False
        if not silent:
            state.pending += found[0]
        state.pos = found.end()
        return True

    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 60})
    parser.enable(["table", "strikethrough"]).inline.ruler.before("link", "wikilink", wikilink)
    parser.inline.ruler.before("emphasis", "literal", literal)
    return parser.use(syntax.add_formatting)


class _Writer:
    def __init__(self, footnotes: Collection[str]) -> None:
        self._footnotes = footnotes
        self.text = ""
        self.spans: list[Span] = []
        self._open: list[Span] = []
        self._lists: list[int | None] = []  # the next number of each list that is open
        self._gap = ""

    def write(self, tokens: Sequence[Token]) -> None:
        rest = iter(tokens)
        for token in rest:
            if token.type in ("sub_open", "sup_open"):
                self._add(plain_words.script(token, rest))
                continue
            name = token.type.removesuffix("_open").removesuffix("_close")
            if name in _STYLES:
                self._style(_STYLES[name], token)
            self._token(name, token)

    def _token(self, name: str, token: Token) -> None:
        match name, token.nesting:
            case "inline", _:
                self.write(token.children or ())
            case "text" | "image", _:
                self._add(token.content)
            case "math_inline", _:  # a chat cannot draw math, so it gets the formula as typed
                self._add(token.markup + token.content + token.markup)
            case "math_block", _:
                self._add(f"$${token.content}$$")
                self._gap = "\n" if self._lists else "\n\n"
            case "footnote_mark", _:
                label = token.meta["label"]  # one with no note may be a pattern, such as [^a-z]
                self._add(f"[{label}]" if label in self._footnotes else token.content)
            case "footnote_reference", 1:
                self._add(f"[{token.meta['label']}] ")
            case "callout_title", 1:
                self._add(token.meta["default"])
            case "footnote_inline", _:
                self._add(" (" if token.nesting > 0 else ")")
            case "wikilink", _:
                self._add(token.content, "italic")
            case "code_inline", _:
                self._add(token.content, "code")
            case "fence" | "code_block" | "hr", _:
                self._add(token.content.rstrip("\n") or "———", "pre" if token.content else "")
                self._gap = "\n\n"
            case "softbreak" | "hardbreak", _:
                self._add("\n")
            case "bullet_list" | "ordered_list", 1:
                first = int(token.attrs.get("start", 1)) if name == "ordered_list" else None
                self._lists.append(first)
            case "bullet_list" | "ordered_list", -1:
                self._lists.pop()
                self._gap = "\n" if self._lists else "\n\n"
            case "list_item", 1:
                number = self._lists[-1]
                self._lists[-1] = None if number is None else number + 1
                marker = "• " if number is None else f"{number}. "
                self._add("  " * (len(self._lists) - 1) + marker)
            case "th" | "td", -1:
                self._gap = " | "
            case "list_item" | "tr" | "callout_title", -1:
                self._gap = "\n"
            case "paragraph" | "heading" | "table", -1:
                self._gap = "\n" if self._lists else "\n\n"

    def _add(self, text: str, style: str = "") -> None:
        self.text += self._gap + text
        self._gap = ""
        if style:
            self.spans.append(Span(style, len(self.text) - len(text), len(self.text)))

    def _style(self, style: str, token: Token) -> None:
        if token.nesting > 0:
            start = len(self.text) + len(self._gap)
            self._open.append(Span(style, start, start, str(token.attrs.get("href", ""))))
            return
        span = replace(self._open.pop(), end=len(self.text))
        nested = any(outer.style == style for outer in self._open)
        if not nested and (style != "text_link" or re.match(r"(?i)https?://", span.url)):
            self.spans.append(span)
