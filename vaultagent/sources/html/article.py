"""The article in a page of HTML. For child processes only."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import Any
from urllib.parse import urlsplit

from vaultagent.core import limits
from vaultagent.core.wording import Message
from vaultagent.sources.document import Document, Page
from vaultagent.sources.html import forwards, pagination, paywall
from vaultagent.sources.html.content import Content, content_of
from vaultagent.sources.html.facts.authors import authors_of
from vaultagent.sources.html.facts.byline import byline_of
from vaultagent.sources.html.facts.declared import Declared
from vaultagent.sources.html.facts.published import published_of
from vaultagent.sources.html.facts.title import Title, title_of
from vaultagent.sources.html.shell import is_shell
from vaultagent.sources.html.walls import wall_in
from vaultagent.web import urls

_FEWEST_WORDS = 3
_SHORT_PAGE_WORDS = 120
_WORDS_BESIDE_A_PLAYER = 120
_WORDS_BESIDE_A_DECLARED_VIDEO = 300
_FRONT_PAGE = re.compile(  # or that of a language or a section
    r"(/(en|es|fr|de|pt|it|ca)([-_][a-z]{2})?)?(/(blog|news|noticias|home|inicio|portada))?"
    r"(/(index|default)\.\w+)?/?",
    re.IGNORECASE,
)
_SAVED_BESIDE = re.compile(r"(\./)?[^/]+_(files|archivos|ficheros)/")
_SAVED_FROM = re.compile(r"(?:saved from url=\(\d+\)|SingleFile\s+url: )(\S+)")


def extract(tree: Any, source: str, url: str, is_player: Callable[[str], bool]) -> Page:
    """`tree` is `source` as `parse` gave it. `is_player` knows the address of an embedded video."""
    base = next(iter(tree.xpath("//base/@href")), "")
    saved_from = "" if url else _own_link(source, tree)
    base_url = urls.joined(url or saved_from, base)
    if saved_from:
        _drop_local_addresses(tree)
    declared = Declared(tree, url or saved_from)
    title = title_of(tree, declared)
    content = content_of(tree, base_url, title.text)
    text = content.text
    words = max(len(text.split()), len(text) // 8)  # some scripts use no spaces
    media = _is_mainly_media(tree, words, is_player)
    is_short = words < _SHORT_PAGE_WORDS
    if is_short and url and (target := forwards.target_of(tree, url, _all_text(tree))):
        return Page(forwards_to=urls.joined(base_url, target))
    if wall := wall_in(title.text, text if words >= _FEWEST_WORDS else _all_text(tree)):
        return Page(lack=Message(f"page.{wall}"), mainly_media=media)
    if words < _FEWEST_WORDS or (is_short and not declared.work and is_shell(tree)):
        scripted = tree.find(".//script") is not None
        return Page(lack=Message("page.javascript") if scripted else None, mainly_media=media)

    article = replace(_document(declared, title, content), saved_from=saved_from)
    if paywall.is_stub(tree, declared, text):
        article = replace(article, remarks=(Message("remark.paywall"), *article.remarks))
    onward = pagination.next_page(tree, declared, base_url)
    if onward and content.opened_by is None and pagination.is_listing(tree, declared, text):
        onward = None
    return Page(article, mainly_media=media, next_page=onward)


def _document(declared: Declared, title: Title, content: Content) -> Document:
    # Under a thread's heading stand the names and dates of its replies.
    byline = byline_of(title.heading) if content.opened_by is None else []
    return Document(
        "article",
        title=title.text,
        authors=(content.opened_by,) if content.opened_by else authors_of(declared, byline),
        published=published_of(declared, byline, content.opened_on),
        description=declared.first("og:description", "description", "twitter:description"),
        abstract=declared.first("citation_abstract"),
        content=content.markdown,
        remarks=content.remarks,
    )


def _own_link(source: str, tree: Any) -> str:
    """A saved page's address, as the browser noted it or the page declares it."""
    noted = filter(urls.is_web, _SAVED_FROM.findall(source, 0, 2000))
    canonical = tree.xpath("//link[translate(@rel, 'CANOIL', 'canoil')='canonical']/@href")
    shared = tree.xpath("//meta[@property='og:url' or @name='og:url']/@content")
    links = (re.sub("^//", "https://", link.strip()) for link in (*canonical, *shared))
    # Some sites declare their front page on every page.
    inner = (one for one in links if urls.is_web(one) and not _is_front_page(one))
    link = next(chain(noted, inner), "")
    return urls.clean(link) if len(link) <= limits.URL_CHARACTERS and " " not in link else ""


def _drop_local_addresses(tree: Any) -> None:
    """A browser points pictures at its copies beside the saved page, which the site lacks."""
    for element in tree.xpath("//*[@src or @srcset]"):
        for name in ("src", "srcset"):
            if _SAVED_BESIDE.match(element.get(name, "")):
                del element.attrib[name]


def _is_front_page(link: str) -> bool:
    parts = urlsplit(urls.clean(link))
    return not (parts.query or parts.fragment) and bool(_FRONT_PAGE.fullmatch(parts.path))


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
