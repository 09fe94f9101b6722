"""The next page of the same article or thread. For child processes only."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from vaultagent.sources.document import NextPage
from vaultagent.sources.html.facts.declared import Declared, key_of
from vaultagent.web import urls

_PAGE_WORD = r"(?:page|p[aá]g(?:ina)?|pg|seite)"
_IN_QUERY = re.compile(rf"{_PAGE_WORD}(?:d|_?(?:no|num|number))?", re.IGNORECASE)
_NAMED_IN_PATH = re.compile(rf"[/_,.-](?:{_PAGE_WORD}|p)[/_=-]?(\d{{1,3}})$", re.IGNORECASE)
_BARE_IN_PATH = re.compile(r"[/_,-](\d{1,2})$")
_COUNTER = re.compile(rf"\b{_PAGE_WORD}\.? (\d{{1,3}}) ?(?:of|de|/) ?(\d{{1,4}})\b", re.IGNORECASE)
_NEXT_PAGE = re.compile(r"next page|p[aá]gina siguiente|(siguiente|pr[oó]xima) p[aá]gina", re.I)
_NEXT = re.compile(r"\W*(next|siguiente|continued?|continuar?|continúa)\b|\W*[›»→>]\W*$", re.I)
_NOT_A_PAGE = re.compile(
    r"(next|siguiente|pr[oó]xim[oa])[ _-](post|article|story|entry|chapter|episode|lesson|thread"
    r"|topic|entrada|art[ií]culo|noticia|cap[ií]tulo)|(entrada|art[ií]culo|noticia) siguiente"
    r"|older|newer|antigu|post-nav|comment|comentario",
    re.IGNORECASE,
)
_LISTING_PATH = re.compile(
    r"/(tags?|etiquetas?|search|buscar|authors?|autor|categor(y|ies|[ií]as?))/[^/]+$"
    r"|/(collections|browse|shop|tienda|[\w-]+-category|categoria-[\w-]+)/|/topics?/[a-z-]+$"
    r"|/(shop|tienda|store|products|productos|catalog|cat[aá]logo|work|portfolio)$"
    r"|/(blog|news|noticias|archives?|archivo|search|buscar|posts|articles)$"
)
_THREAD_PATH = re.compile(r"thread|topic|/t/|/d/|/hilos?/|/temas?/")
_SEARCH_NAMES = {"q", "s", "query", "search", "tag", "category", "cat"}
_PRICE = re.compile(r"[$€£¥] ?\d|\d ?(?:[$€£]|(?:EUR|USD|GBP|MXN)\b)")
_PRICE_WORDS = 6  # in a line
_MOST_TILES = 200
_TILE_PIECES = 150
_TILE_CHARACTERS = 500
_MOST_LINKS = 5_000
_TEASERS = 3
_PROSE_WORDS = 12  # in a line


def next_page(tree: Any, declared: Declared, base_url: str) -> NextPage | None:
    url = declared.url
    counted = None
    for link, label, is_next in _onward_links(tree):
        target = urls.without_route(urls.joined(base_url, link))
        if url and not (urls.is_web(target) and urls.same_site(target, url)):
            continue
        found = _by_address(url, target, is_next, label)
        if not found and is_next:
            counted = counted or _counter(tree)
            if counted[0] < counted[1] and target != url:
                found = NextPage(target, counted[0] + 1, is_certain=False)
        if found:
            return found
    return None


def _onward_links(tree: Any) -> Iterator[tuple[str, str, bool]]:
    """The links that say "next" or a page's number: where to, their words, and if it is "next"."""
    found, barred = [], set()
    for link in islice(tree.iter("link", "a"), _MOST_LINKS):
        href = link.get("href", "").strip()
        shown = " ".join(link.text_content().split())[:100]
        label = f"{shown} {link.get('aria-label', '')} {link.get('title', '')}".strip()
        is_next = "next" in link.get("rel", "").lower().split() or bool(
            _NEXT.match(shown) or _NEXT_PAGE.search(label)
        )
        number = re.fullmatch(rf"(?i)(?:{_PAGE_WORD} ?)?(\d{{1,3}})", shown)
        if not href or href.startswith("#") or not (is_next or number):
            continue
        around = (one.get("class", "") for one in (link, *islice(link.iterancestors(), 2)))
        # WordPress calls an article's own page links "post-nav-links".
        if _NOT_A_PAGE.search(" ".join([label, *around]).replace("post-nav-links", "")):
            barred.add(href)
        found.append((href, number[1] if number else label, is_next))
    return (one for one in found if one[0] not in barred)


def _by_address(url: str, target: str, is_next: bool, label: str) -> NextPage | None:
    """A link to this page's own address with the following number in it."""
    stem, number, is_named = _numbered(target)
    if number < 2 or not (is_next or label == str(number)):
        return None
    if not url:  # a saved page that does not say where it is from
        is_second = number == 2 and (is_named or bool(_NEXT_PAGE.search(label)))
        return NextPage(target, number, is_named) if is_second else None
    own_stem, own_number, _ = _numbered(url)
    if number == 2 and stem == _stem(url):
        return NextPage(target, number, is_named)
    if stem == own_stem and number == own_number + 1:
        return NextPage(target, number, is_named)
    return None


def _numbered(url: str) -> tuple[str, int, bool]:
    """An address without its page number, that number, and whether it is called a page's."""
    path, _, query = _stem(url).partition("?")
    pairs = parse_qsl(query)
    for name, value in pairs:
        if _IN_QUERY.fullmatch(name) and re.fullmatch(r"[0-9]{1,4}", value):
            rest = "&".join(f"{key}={text}" for key, text in pairs if key != name)
            return f"{path}?{rest}", int(value), True
    for pattern in (_NAMED_IN_PATH, _BARE_IN_PATH):
        if found := pattern.search(path):
            return f"{path[: found.start()]}?{query}", int(found[1]), pattern is _NAMED_IN_PATH
    return f"{path}?{query}", 1, False


def _stem(url: str) -> str:
    parts = urlsplit(urls.clean(url))
    path = re.sub(r"(/index)?\.(s?html?|php|aspx?)$", "", unquote(parts.path)).rstrip("/")
    return f"{path}?{'&'.join(f'{key}={text}' for key, text in sorted(parse_qsl(parts.query)))}"


def _counter(tree: Any) -> tuple[int, int]:
    """The numbers of "Page 1 of 3", where the page says so."""
    pieces = tree.xpath("//body//text()[not(ancestor::script or ancestor::style)]")
    found = _COUNTER.search(" ".join(" ".join(pieces).split()))
    return (int(found[1]), int(found[2])) if found else (0, 0)


def is_listing(tree: Any, declared: Declared, text: str) -> bool:
    """Whether a page, with this text, lists other things, so that its next page lists more."""
    if declared.work or declared.first("article:published_time"):
        return False
    stem, _, _ = _numbered(declared.url)
    path, _, query = stem.partition("?")
    is_front_page = bool(declared.url) and stem == "?"
    is_search = _SEARCH_NAMES & {name for name, _ in parse_qsl(query)}
    if declared.is_shop_or_list or is_front_page or is_search or _LISTING_PATH.search(path):
        return True
    in_category = re.search(r"(?i)/(sub)?categor(y|ies|[ií]as?)/", path)
    if (in_category and not tree.xpath("//article//h1")) or _sells_many(tree, text):
        return True
    content = key_of(text)
    headlines = tree.xpath(
        "//*[self::h2 or self::h3 or self::h4][(.//a | ancestor::a)[not(contains(@href, '#'))]]"
        "[not(ancestor::aside or ancestor::footer or ancestor::nav)]"
    )
    listed = [one for one in headlines[:50] if key_of(one.text_content()) in content]
    has_own_article = bool(tree.xpath("//article//h1[not(.//a)]"))
    if len(headlines if not has_own_article else listed) >= _TEASERS and listed:
        return True
    if not has_own_article and len(tree.xpath("//article[(.//h1 | .//h2 | .//h3)//a]")) > 1:
        return True
    if _THREAD_PATH.search(stem) or (has_own_article and len(tree.findall(".//article")) == 1):
        return False
    sentences = (line for line in text.split("\n") if _is_prose(line))
    return sum(map(len, sentences)) * 2 < len(text)


def _sells_many(tree: Any, text: str) -> bool:
    """Whether the page is a shop's shelf, with prices on short lines or in tiles of goods."""
    if tree.xpath("//article//h1"):
        return False
    lines = text.split("\n")
    prices = [one for one in lines if len(one.split()) <= _PRICE_WORDS and _PRICE.search(one)]
    if len(prices) > _TEASERS:
        return True
    pictured = islice(tree.xpath("//a[@href][.//img][not(ancestor::aside)]"), _MOST_TILES)
    tiles = {_tile_of(link) for link in pictured} - {None}
    return len(tiles) > _TEASERS


def _tile_of(link: Any) -> Any:
    """The small box around a linked picture that also holds a price."""
    for box in (link, *islice(link.iterancestors(), 3)):
        pieces = list(islice(box.itertext(), _TILE_PIECES))
        words = " ".join(" ".join(pieces).split())
        if len(pieces) == _TILE_PIECES or len(words) > _TILE_CHARACTERS:
            break
        if _PRICE.search(words):
            return box
    return None


def _is_prose(line: str) -> bool:
    return len(line.split()) >= _PROSE_WORDS and bool(re.search(r"[.!?。](\W|$)", line))
