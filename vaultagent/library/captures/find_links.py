"""The links in a note, each with the owner's words around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.sources.sites.known import is_media_site
from vaultagent.vault.markup import markdown
from vaultagent.web import urls

_START = re.compile(r"https?://|(?<![\w/.@-])www\.(?=[\w-]+\.\w)", re.IGNORECASE)
_END = re.compile(
    r"""[\s<>"`“”«»—。，、；！？（）「」【】\u200b\ufeff\u2600-\u27bf\U0001f000-\U0001faff]"""
    r"|[,;|](?=https?://)"
)
_TABLE_HEAD = re.compile(r"^\|(?!.*https?:).*\n\|[-:| ]+\n", re.MULTILINE)
_CODE_SPAN = re.compile(r"(?<!`)(`{1,5})(?!`).{1,5000}?(?<!`)\1(?!`)")
_IMAGE_OPENING = re.compile(r"""(!\[[^\]]*\]\(<?|<img\b[^>]*=["'])$""")
_MARKER = re.compile(r"\s*(?:>\s*)*(?:(?:[-*+]|\d+[.)])\s+(?:\[.\]\s+)?)?")
# A line that is only a host and a path, as a browser's address bar shows a link.
_NO_SCHEME = re.compile(
    r"^[ \t>]{0,12}(?:(?:[-*+]|\d+[.)]) (?:\[.\] )?)?"
    r"(?P<link>(?P<host>(?:[^\W_][\w-]{0,62}\.){1,8}[a-z]{2,24})(?::\d{2,5})?/\S+)[ \t\r]*$",
    re.MULTILINE,
)
# The usual endings of a public host, which "Node.js/Express" and "incl.iva/mes" do not have.
# Moldova's and Paraguay's alone are more often a file's: "notes.md/2", "main.py/run".
_HOST_ENDING = re.compile(
    r"""\.(com|org|net|edu|gov|mil|int|info|biz|app|dev|blog|news|xyz|site|online|tech|wiki|page
    |social|cloud|shop|store|club|live|media|design|science|press|pub|art|travel|museum|world|space
    |website|network|community|garden|academy|google|cat|eus|gal|example|test
    |a[eilmrtuz]|b[aegorsyz]|c[achlnoruxyz]|d[ekoz]|e[cegsu]|f[imr]|g[eglrty]|h[knru]|i[delmnorst]
    |jp|k[erz]|l[aiktuvy]|m[aekstxy]|n[giloruz]|p[aehklrt]|r[osu]|s[aeghikov]|t[hnorvw]|u[aksy]|v[aen]
    |ws|za|(com|org|net|edu|gov)\.[a-z]{2})$""",
    re.VERBOSE,
)
_HEADING = re.compile(r"#+ .*")
_SEPARATORS = " \t-–—:,;|"
_CLOSERS = {")": "(", "]": "[", "}": "{"}
_WORDED = re.compile(r"[^\s!-/:-@\[-`{-~–—]")
_LABEL = re.compile(r"\[[^\[\]]{0,400}\]\(<?$")
# Words about several links are copied to each, unless they are long and the copies many.
_ALWAYS_SHARED = 300  # characters
_FEW_COPIES = 5
_ALL_COPIES = 20_000  # characters


@dataclass(frozen=True)
class Link:
    url: str
    start: int
    end: int


@dataclass(frozen=True)
class _Piece:
    """A line or a paragraph: its words, and those that belong to each of its links."""

    text: str
    links: dict[str, str]


def links_in(body: str, indented_code: bool = True) -> dict[str, str]:
    """Each link, cleaned, with its words. Links in code and pictures are not captures."""
    if not _may_have_links(body):
        return {}
    body = _TABLE_HEAD.sub(lambda head: _unless_linked(head, body), body)
    lines = body.split("\n")
    in_code = _code_lines(body, indented_code)
    paragraphs: list[list[_Piece]] = [[]]
    seen: set[str] = set()
    for number, line in enumerate(lines):
        if not line.strip() and number not in in_code:
            paragraphs.append([])
            continue
        piece = _Piece(line, {}) if number in in_code else _line(line)
        paragraphs[-1].append(piece)
        seen.update(piece.links)
        _check_count(len(seen))
    pieces = [
        _Piece("\n".join(line.text for line in paragraph), _words_by_link(paragraph, "\n"))
        for paragraph in paragraphs
        if paragraph
    ]
    return _words_by_link(pieces, "\n\n")


def find_links(body: str, indented_code: bool = True) -> Iterator[Link]:
    """Every link outside code and pictures, with its place in `body`."""
    if not _may_have_links(body):
        return
    in_code, offset = _code_lines(body, indented_code), 0
    for number, line in enumerate(body.split("\n")):
        for link in () if number in in_code else _find(line):
            yield replace(link, start=offset + link.start, end=offset + link.end)
        offset += len(line) + 1


def fits_each(words: str, links: int) -> bool:
    """Whether so many links can each have a copy of these words. If not, the first has them."""
    return links <= _FEW_COPIES or len(words) <= max(_ALWAYS_SHARED, _ALL_COPIES // links)


def has_written_link(text: str) -> bool:
    """Whether a link is written as one, and not only guessed from a host and a path."""
    return bool(_START.search(text))


def _may_have_links(body: str) -> bool:
    return bool(_START.search(body) or _NO_SCHEME.search(body))


def _unless_linked(head: re.Match[str], body: str) -> str:
    """A table of links is taken apart by rows, so its head would stand over nothing."""
    return "" if _START.search(body[head.end() : head.end() + 2000].partition("\n")[0]) else head[0]


def _check_count(links: int) -> None:
    if links > limits.LINKS_PER_NOTE:
        raise NeedsOwner(Message("note.too_many_links", limit=limits.LINKS_PER_NOTE))


def _code_lines(body: str, indented_code: bool) -> set[int]:
    if not re.search(r"```|~~~|    |\t", body):
        return set()
    kinds = ("fence", "code_block") if indented_code else ("fence",)
    blocks = (token.map for token in markdown.blocks(body) if token.type in kinds)
    return {number for span in blocks if span for number in range(*span)}


def _words_by_link(pieces: Sequence[_Piece], joint: str) -> dict[str, str]:
    """Give the pieces that have no link to the links that they are about.

    People write a comment after each link, or before each, or once above them all.
    """
    gaps: list[list[str]] = [[]]  # what stands before each linked piece, and after the last
    linked = []
    for piece in pieces:
        if piece.links:
            linked.append(piece)
            gaps.append([])
        else:
            gaps[-1].append(piece.text)
    comments_lead = all(gaps[:-1]) and not gaps[-1]
    top = joint.join(gaps[0])
    top_is_shared = fits_each(top, sum(len(piece.links) for piece in linked))
    words: dict[str, str] = {}
    for at, piece in enumerate(linked):
        if comments_lead:
            shared, before, after = "", gaps[at], []
        else:
            shared, before, after = top, [], gaps[at + 1]
            if at:  # a heading opens what follows it
                before = list(filter(_HEADING.fullmatch, gaps[at]))
            if at + 1 < len(linked):
                after = [text for text in after if not _HEADING.fullmatch(text)]
        around_is_shared = fits_each(joint.join([*before, *after]), len(piece.links))
        for number, (url, own) in enumerate(piece.links.items()):
            parts = [*before, own, *after] if around_is_shared or number == 0 else [own]
            if top_is_shared or at == number == 0:
                parts.insert(0, shared)
            _add_words(words, url, joint.join(filter(None, parts)), joint)
    return words


def _add_words(words: dict[str, str], url: str, text: str, joint: str) -> None:
    earlier = words.get(url, "")
    words[url] = earlier if text in earlier else joint.join(filter(None, [earlier, text]))


def _line(line: str) -> _Piece:
    found = []
    for link in _find(line):
        found.append(link)
        _check_count(len(found))
    if not found:
        return _Piece(line, {})
    marker = _MARKER.match(line)
    cuts = [marker.end() if marker else 0, *(at for f in found for at in (f.start, f.end)), None]
    around = [line[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
    worded = [bool(_WORDED.search(text)) for text in around]
    if not any(worded):
        words = ""
    elif line.lstrip().startswith("|") and not any(text.endswith("](") for text in around):
        words = " · ".join(filter(None, map(str.strip, " ".join(around).split("|"))))
    elif len(found) == 1 and not all(worded) and not around[0].endswith(("](", "](<", '="')):
        before, after = around[0].rstrip(_SEPARATORS + "(<"), around[1].lstrip(_SEPARATORS + ".)>")
        words = before if worded[0] else after
    else:  # taking the link out would break the sentence
        words = "".join(t + f.url for t, f in zip(around, found, strict=False)) + around[-1]
    if not fits_each(words, len(found)):
        return _Piece(line, _cut_at_links(found, around))
    return _Piece(line, dict.fromkeys((link.url for link in found), words.strip()))


def _cut_at_links(found: Sequence[Link], around: Sequence[str]) -> dict[str, str]:
    """Give each link of a crowded line its label and the words on one side of it."""
    labels, gaps = [], []
    for text in around[:-1]:
        label = _LABEL.search(text, max(0, len(text) - 404))
        labels.append(label[0].strip("[]()<") if label else "")
        gaps.append(text[: label.start()] if label else text)
    gaps.append(around[-1])
    gaps = [gap.lstrip(_SEPARATORS + ".)>").rstrip(_SEPARATORS + "(<") for gap in gaps]
    gaps = [gap if _WORDED.search(gap) else "" for gap in gaps]
    comments_lead = all(gaps[:-1]) and not gaps[-1]
    words: dict[str, str] = {}
    for at, link in enumerate(found):
        before = gaps[at] if comments_lead or at == 0 else ""
        after = "" if comments_lead else gaps[at + 1]
        _add_words(words, link.url, " ".join(filter(None, [before, labels[at], after])), "\n")
    return words


def _find(line: str) -> Iterator[Link]:
    visible = _CODE_SPAN.sub(lambda code: " " * len(code.group()), line)
    if link := _without_scheme(visible):
        yield link
        return
    at, in_table = 0, visible.lstrip().startswith("|")
    while start := _START.search(visible, at):
        before = visible[max(0, start.start() - 300) : start.start()]
        text = _extent(visible, start.start(), before, in_table)
        at = start.start() + max(len(text), 1)
        url = re.sub(r"\\(?=[!-/:-@\[-`{-~])", "", text).replace("&amp;", "&")
        url = url if start.group().endswith("/") else f"https://{url}"
        is_label = re.match(r"\]\(<?https?:", visible[at : at + 10])
        if is_label or not urls.is_web(url):
            continue
        if not _IMAGE_OPENING.search(before) or is_media_site(url):
            yield Link(urls.clean(url), start.start(), at)


def _without_scheme(line: str) -> Link | None:
    bare = _NO_SCHEME.match(line)
    if not bare or not _HOST_ENDING.search(bare["host"]) or _START.search(line):
        return None
    start = bare.start("link")
    text = _extent(line, start, "", in_table=False)
    url = f"https://{text}"
    return Link(urls.clean(url), start, start + len(text)) if urls.is_web(url) else None


def _extent(line: str, start: int, before: str, in_table: bool) -> str:
    """The characters from `start` that belong to the link."""
    rest = line[start : start + limits.URL_CHARACTERS + 1]
    if before.endswith("<") and ">" in rest:
        return re.sub(r"\s", lambda space: quote(space[0]), rest.partition(">")[0])
    text = rest
    depth = dict.fromkeys(_CLOSERS.values(), 0)
    for at, character in enumerate(rest):
        if character in depth:
            depth[character] += 1
        elif opener := _CLOSERS.get(character):
            depth[opener] -= 1
        if min(depth.values()) < 0 or _END.match(rest, at) or (in_table and character == "|"):
            text = rest[:at]
            break
    if before.endswith("]("):
        return text
    # A video's id can end in an underscore, so marks are cut only if they also opened.
    opened = "".join(mark for mark in "_~=%" if re.search(rf"(?<!\S){mark}+", before))
    return text.rstrip(".,;:!?'’…*\\" + opened)
