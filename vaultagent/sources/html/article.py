"""The article in a page of HTML. For child processes only."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urljoin, urlsplit

import trafilatura
from lxml import etree, html

from vaultagent.core.wording import Message
from vaultagent.sources.document import Document, Page
from vaultagent.sources.html import selection
from vaultagent.sources.html.blocks import Block, Line, blocks_of
from vaultagent.sources.html.to_markdown import to_markdown
from vaultagent.sources.html.walls import wall_in
from vaultagent.vault.markup import markdown
from vaultagent.web import urls

_SHORT_ARTICLE = 600  # characters
_FEWEST_WORDS = 3
_WORDS_BESIDE_A_PLAYER = 120
_WORDS_BESIDE_A_DECLARED_VIDEO = 300
_HIDDEN = re.compile(
    r"display:\s*none|sr-only|screen-reader|visually-?hidden|tooltip-?(text|content)|hover-?card"
)
_SAVED_FROM = re.compile(r"(?:saved from url=\(\d+\)|SingleFile\s+url: )(\S+)")


def extract(tree: Any, source: str, url: str, is_player: Callable[[str], bool]) -> Page:
    """`tree` is `source` as `parse` gave it. `is_player` knows the address of an embedded video."""
    base_url = _joined(url, next(iter(tree.xpath("//base/@href")), ""))
    lines = _article_lines(tree)
    text = "\n".join(lines)
    words = max(len(text.split()), len(text) // 8)  # some scripts use no spaces
    facts = trafilatura.extract_metadata(tree, url or None, extensive=False)
    title = facts.title or ""
    media = _is_mainly_media(tree, words, is_player)
    if words < _WORDS_BESIDE_A_PLAYER and (target := _refresh_target(tree)):
        return Page(forwards_to=_joined(base_url, target))
    if wall := wall_in(title, text if words >= _FEWEST_WORDS else _all_text(tree)):
        return Page(lack=Message(f"page.{wall}"), mainly_media=media)
    if words < _FEWEST_WORDS:
        scripted = tree.find(".//script") is not None
        return Page(lack=Message("page.javascript") if scripted else None, mainly_media=media)

    root = blocks_of(tree, base_url)
    if selection.select(root, lines) > 0.8:
        _drop_title(root, title)
        content = to_markdown(root)
    else:  # the text came from somewhere else, such as the page's JSON
        content = "\n\n".join(map(markdown.literal, lines))
    article = Document(
        "article",
        title=title,
        authors=tuple(filter(None, (name.strip() for name in (facts.author or "").split(";")))),
        published=facts.date or "",
        description=facts.description or "",
        saved_from="" if url else _own_link(source, tree),
        content=content,
    )
    return Page(article, mainly_media=media)


def _own_link(source: str, tree: Any) -> str:
    """A saved page's address, as the browser noted or the page declares. Never a front page."""
    noted = _SAVED_FROM.findall(source, 0, 2000)
    declared = tree.xpath("//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
    links = (str(link).strip() for link in (*noted, *declared))
    return next((one for one in links if urls.is_web(one) and urlsplit(one).path.strip("/")), "")


def parse(source: str) -> Any:
    # Text after an early </body> or </html> is shown by browsers and dropped by this parser.
    source = re.sub(r"(?i)</(body|html)\s*>|\x00", "", source)
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    try:
        tree = html.document_fromstring(source.encode(errors="replace"), parser)
    except etree.ParserError:
        return None
    for span in list(tree.iter("span")):
        if _HIDDEN.search(f"{span.get('class', '')} {span.get('style', '')}"):
            span.drop_tree()
    return tree


def _article_lines(tree: Any) -> list[str]:
    """Strict extraction is the cleanest, but it can discard a page that is no classic article."""
    strict = _lines(tree, favor_precision=True)
    size = sum(map(len, strict))
    if size >= _SHORT_ARTICLE:
        return strict
    lenient = _lines(tree, favor_precision=False)
    return lenient if sum(map(len, lenient)) > 2 * size else strict


def _lines(tree: Any, favor_precision: bool) -> list[str]:
    result: Any = trafilatura.bare_extraction(
        tree, favor_precision=favor_precision, include_comments=False
    )
    if result is None:
        return []
    pieces = []
    for event, element in etree.iterwalk(result.body, events=("start", "end")):
        parent = element.getparent()
        in_line = element.tag in ("hi", "ref", "del") or (
            element.tag == "code" and parent.tag != "body" and "\n" not in (element.text or "")
        )
        pieces.append("" if in_line else "\0")
        pieces.append((element.text if event == "start" else element.tail) or "")
    return [line for part in "".join(pieces).split("\0") if (line := " ".join(part.split()))]


def _all_text(tree: Any) -> str:
    visible = tree.xpath("//body//text()[not(ancestor::script or ancestor::style)]")
    return "\n".join(filter(None, map(str.strip, visible)))


def _drop_title(root: Block, title: str) -> None:
    """Leave the title out of the content, since the note's name and `title` hold it already."""
    kept = [leaf for leaf in root.leaves() if leaf.kept and isinstance(leaf, Line)]
    wanted = selection.letters(title)
    for line in kept[:3] if len(kept) > 1 else ():
        key = selection.letters(line.text)
        # A title often has the site's name after it.
        heads_it = line.parent.tag in ("h1", "h2") and wanted.startswith(key)
        if key == wanted or (heads_it and len(key) * 2 > len(wanted)):
            line.kept = False


def _is_mainly_media(tree: Any, words: int, is_player: Callable[[str], bool]) -> bool:
    kind = "".join(tree.xpath("//meta[@property='og:type']/@content")).lower()
    if kind.startswith(("video", "music.song")):
        return words < _WORDS_BESIDE_A_DECLARED_VIDEO
    # A looping, muted video is a background.
    player = tree.xpath(
        "//video[not(@loop and @muted)] | //audio | //meta[starts-with(@property, 'og:video')"
        " or starts-with(@property, 'og:audio') or @name='twitter:player']"
    )
    embedded = any(map(is_player, tree.xpath("//iframe/@src | //iframe/@data-src")))
    return bool(player or embedded) and words < _WORDS_BESIDE_A_PLAYER


def _refresh_target(tree: Any) -> str:
    for meta in tree.xpath("//meta[@http-equiv and not(ancestor::noscript)]"):
        match = re.match(r"(?i)\s*\d\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", meta.get("content", ""))
        if match and meta.get("http-equiv").lower() == "refresh":
            return match[1].strip()
    return ""


def _joined(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference)
    except ValueError:
        return base
