"""The article in a page of HTML. For child processes only."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urljoin, urlsplit

import trafilatura

from vaultagent.core.wording import Message
from vaultagent.sources.document import Document, Page
from vaultagent.sources.html.content import content_of
from vaultagent.sources.html.walls import wall_in
from vaultagent.web import urls

_FEWEST_WORDS = 3
_WORDS_BESIDE_A_PLAYER = 120
_WORDS_BESIDE_A_DECLARED_VIDEO = 300
_SAVED_FROM = re.compile(r"(?:saved from url=\(\d+\)|SingleFile\s+url: )(\S+)")


def extract(tree: Any, source: str, url: str, is_player: Callable[[str], bool]) -> Page:
    """`tree` is `source` as `parse` gave it. `is_player` knows the address of an embedded video."""
    base_url = _joined(url, next(iter(tree.xpath("//base/@href")), ""))
    facts = trafilatura.extract_metadata(tree, url or None, extensive=False)
    title = facts.title or ""
    content = content_of(tree, base_url, title)
    text = content.text
    words = max(len(text.split()), len(text) // 8)  # some scripts use no spaces
    media = _is_mainly_media(tree, words, is_player)
    if words < _WORDS_BESIDE_A_PLAYER and (target := _refresh_target(tree)):
        return Page(forwards_to=_joined(base_url, target))
    if wall := wall_in(title, text if words >= _FEWEST_WORDS else _all_text(tree)):
        return Page(lack=Message(f"page.{wall}"), mainly_media=media)
    if words < _FEWEST_WORDS:
        scripted = tree.find(".//script") is not None
        return Page(lack=Message("page.javascript") if scripted else None, mainly_media=media)

    article = Document(
        "article",
        title=title,
        authors=tuple(filter(None, (name.strip() for name in (facts.author or "").split(";")))),
        published=facts.date or "",
        description=facts.description or "",
        saved_from="" if url else _own_link(source, tree),
        content=content.markdown,
        remarks=content.remarks,
    )
    return Page(article, mainly_media=media)


def _own_link(source: str, tree: Any) -> str:
    """A saved page's address, as the browser noted or the page declares. Never a front page."""
    noted = _SAVED_FROM.findall(source, 0, 2000)
    declared = tree.xpath("//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
    links = (str(link).strip() for link in (*noted, *declared))
    return next((one for one in links if urls.is_web(one) and urlsplit(one).path.strip("/")), "")


def _all_text(tree: Any) -> str:
    visible = tree.xpath("//body//text()[not(ancestor::script or ancestor::style)]")
    return "\n".join(filter(None, map(str.strip, visible)))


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
