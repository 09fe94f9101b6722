"""Who wrote a page."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from vaultagent.sources.html.facts.byline import BylinePart
from vaultagent.sources.html.facts.declared import Declared, key_of, texts_in, types_of
from vaultagent.text.dates import MONTH_NUMBERS

_MONTH = "|".join(MONTH_NUMBERS)
_BY = r"(?:(?:written|posted|words|story|text|escrito|publicado|texto) )?(?:by|por)\b:?"
_LABEL = rf"(?:{_BY}|(?:authors?|autor(?:a|es|as)?) ?:)"
_LABELLED = re.compile(rf"(?:^|[|·•—–] |\d{{4}},? ){_LABEL} ?(.+)", re.IGNORECASE)
_OTHER_ROLE = re.compile(
    r"(review|edit|check|photo|illustr|translat|sponsor|revis|foto|ilustr|tradu|patroc)\w*"
    r"( by| por)?:?$|reviewer|photograph|editor",
    re.IGNORECASE,
)
_AFTER_NAMES = re.compile(
    rf"[|·•/(@]|\s[-–—]\s|\b(?:{_MONTH})\b\.? \d|(?<!\w)\d"
    r"|\b(?:published|updated|posted|last updated|publicado|actualizado|reviewed|edited|follow)\b"
    r"|(?-i:\s(?:on|in|for|at|en|para)\s|\sel\s(?=\d))",
    re.IGNORECASE,
)
_BETWEEN_NAMES = re.compile(r"\s*(?:[,;&]|\band\b|\s[ye]\s)\s*")
_PARTICLES = {"de", "del", "la", "las", "los", "van", "von", "der", "den", "da", "di", "bin", "al"}
_NO_NAME = re.compile(
    r"\b(admin\w*|authors?|autor\w*|staff|team|equipo|redacci[oó]n|editor\w*|writer|reporter|user"
    r"|correspondent|corresponsal|contributor|director\w*|manager|founder|ceo|guest|anonymous|news"
    r"|an[oó]nimo|unknown|share|compartir|comments?|comentarios?|posts?|read|more|view|about|home"
    r"|former|member|university|profile|subscribe|written|by|por|the|our|today|yesterday|hoy|ayer|null|none|undefined"
    r"|ph\.?d|m\.?d|rdn?|ms|mba|inc|llc|ltd|(mon|tues|wednes|thurs|fri|satur|sun)day)\b"
    rf"|^(?:{_MONTH}|jr|sr)\.?$|https?:|www\.|\.(com|org|net)\b|[{{}}<>:?!@]",
    re.IGNORECASE,
)
_MOST_WORDS = 5
_MOST_PEERS = 20


def authors_of(declared: Declared, byline: list[BylinePart]) -> tuple[str, ...]:
    if declared.is_shop_or_list:
        return ()
    for names in _claims(declared, byline):
        people = {key_of(one): one for one in names if _is_name(one) and not declared.is_site(one)}
        if people:
            return tuple(people.values())
    return ()


def _claims(declared: Declared, byline: list[BylinePart]) -> Iterator[list[str]]:
    """Lists of names, from the most trustworthy place to the least."""
    yield [" ".join(reversed(one.split(", ", 1))) for one in declared.all("citation_author")]
    entities = declared.entities(declared.work.get("author"))
    people = [one for one in entities if not "".join(types_of(one)).endswith("Organization")]
    stated = [name for one in people for text in texts_in(one.get("name")) for name in _in(text)]
    yield stated
    for part in byline:
        yield _in_byline(part)
    tags = ("author", "article:author", "parsely-author", "sailthru.author", "dc.creator", "byl")
    for tag in tags:
        names = (name for text in declared.all(tag) if "://" not in text for name in _in(text))
        yield [name for name in names if " " in name]  # one word is an account or a brand


def _in_byline(part: BylinePart) -> list[str]:
    if _OTHER_ROLE.search(part.marks) or _OTHER_ROLE.search(part.lead[-16:]):
        return []
    if part.element.tag in ("h2", "li") and "author" not in part.marks:
        return []
    if labelled := _LABELLED.search(part.text):
        # Where the names are links, those tell where a name ends and a job's title begins.
        links = [" ".join(link.text_content().split()) for link in part.element.iter("a")]
        names = _in(labelled[1])
        if linked := [link for link in links if link and names and names[0].startswith(link)]:
            names[0] = linked[0]
        return [name for name in names if name[0].isupper() and (" " in name or name in links)]
    if _is_profile_link(part.element):
        return _linked_in(part.element.getparent())
    is_marked = re.search(r"author(?!i)|autor(?!i)|byline|firma", part.marks)
    is_innermost = not any(len(one.text_content().strip()) > 2 for one in part.element)
    if not is_marked or re.search(r"bio|title|role|job|date|time|desc|label|link-text", part.marks):
        return []
    if is_innermost:
        peers = part.element.itersiblings(part.element.tag) if part.element.tag == "a" else ()
        more = [a.text_content() for a in peers if a.get("class") == part.element.get("class")]
        is_named = re.search(r"author|autor", part.marks) and part.element.tag == "a"
        names = _in(", ".join([part.text, *more[:_MOST_PEERS]] if is_named else [part.text]))
        return [name for name in names if " " in name or is_named]
    return _linked_in(part.element)


def _linked_in(element: Any) -> list[str]:
    links = filter(_is_profile_link, islice(element.iter("a"), _MOST_PEERS))
    return [name for link in links for name in _in(link.text_content())]


def _is_profile_link(element: Any) -> bool:
    return bool(re.search(r"/(authors?|autor(es)?)/.", element.get("href", "")))


def _in(text: str) -> list[str]:
    text = re.sub(rf"(?i)^{_LABEL} ?", "", " ".join(text.split()))
    text = _AFTER_NAMES.split(text)[0]
    if not re.search(r"[&;]| (and|y|e) ", text) and text.count(",") == 1:
        text = text.partition(",")[0] if _is_role(text.partition(",")[2]) else text
    return [name for one in _BETWEEN_NAMES.split(text) if (name := one.strip(" .,"))]


def _is_role(text: str) -> bool:
    """What follows a name and a comma: a place, a degree or a job, unless it is a full name."""
    return len(text.split()) != 2 or not _is_name(text.strip())


def _is_name(name: str) -> bool:
    words = name.split()
    if not 0 < len(words) <= _MOST_WORDS or len(key_of(name)) < 2 or _NO_NAME.search(name):
        return False
    return len(words) == 1 or all(not word[0].islower() or word in _PARTICLES for word in words)
