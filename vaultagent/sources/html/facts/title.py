"""A page's title, without the name of its site."""

import re
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from vaultagent.sources.html.facts.declared import Declared, key_of, texts_in
from vaultagent.web import urls

_SEPARATOR = re.compile(r"(\s+(?:[-–—·•»«/>~]|::|--)\s+|\s*\|\s*)")
_MOST_HEADINGS = 30
_ENOUGH_AGREEMENT = 0.44
_LONGEST = 300  # characters
_NO_TITLE = re.compile(r"home(page)?|inicio|portada|untitled(document)?|sintítulo|index|")
_HEADING_TEXT = (
    ".//text()[not(ancestor::script or ancestor::style or ancestor::svg or ancestor::button)]"
    " | .//br"
)
_NOT_THE_TITLE = (
    ".//*[@hidden or contains(@class, 'label--') or contains(@class, 'tooltip')"
    " or contains(@class, 'tagline') or contains(concat(' ', @class, ' '), ' badge ')]"
)


@dataclass(frozen=True)
class Title:
    text: str
    heading: Any = None  # the element that shows it


def title_of(tree: Any, declared: Declared) -> Title:
    """The heading that the page's own metadata bears out, or else what the metadata says."""
    in_tab = texts_in(tree.xpath("string((//title[not(ancestor::svg)])[1])"))
    stated = [
        *declared.all("citation_title", "og:title"),
        *texts_in(declared.work.get("headline")),
        *declared.all("twitter:title", "dc.title"),
        *in_tab,
    ]
    names = [name for one in stated if (name := _without_site(one, declared))]
    main, minor = (_headings(tree, tag, declared, names) for tag in ("h1", "h2"))
    scored = [(_agreement(one.text, names) - _doubt(one.heading), one) for one in (*main, *minor)]
    score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    if best and score >= _ENOUGH_AGREEMENT:
        return replace(best, text=_without_ending(best.text, declared))
    inside = [one for one in main if one.heading.xpath("ancestor::article")]
    only = main[0] if len(main) == 1 else None
    # A site that has one short title for all its pages may not say that this is its name.
    may_be_site = len(set(names)) == 1 and len(names[0].split()) <= 3
    heads_a_work = only and declared.work and len(only.text.split()) > 3
    if only and (inside or heads_a_work or (may_be_site and not _doubt(only.heading))):
        return only
    if names:
        name = max(names[0].split("|")[:2], key=len).strip()
        # A forum's tab is a trail: "Topic / Board / Site".
        is_trail = any(one.startswith(f"{name} / ") and " / " in name for one in in_tab)
        return Title(name.rpartition(" / ")[0] if is_trail else name, only and only.heading)
    return next(iter(inside or main or minor[:1]), Title("".join(in_tab)))


def _headings(tree: Any, tag: str, declared: Declared, names: list[str]) -> list[Title]:
    stated = {key_of(one) for name in names for one in (name, _SEPARATOR.split(name)[0])}
    found = []
    for heading in islice(tree.iter(tag), _MOST_HEADINGS):
        pieces = _pieces_of(heading)
        longest = max(pieces, key=lambda piece: len(piece.strip()), default="")
        whole = "".join(pieces)
        # A heading may hold a badge or a button's label as well.
        is_padded = key_of(longest) in stated and key_of(whole) not in stated
        text = longest if is_padded else whole
        text = re.sub("[\u200b\xad]", "", " ".join(text.split())).rstrip("¶🔗 ").removesuffix(" #")
        is_logo = heading.xpath("(.//a | ancestor::a)[@href='/' or @rel='home'] | ancestor::nav")
        is_logo = is_logo or re.search(r"site-?(title|name)|logo", heading.get("class", ""))
        is_logo = is_logo or _names_section(heading, text, names)
        if key_of(text) and len(text) <= _LONGEST and not is_logo and not declared.is_site(text):
            found.append(Title(text, heading))
    return found


def _pieces_of(heading: Any) -> list[str]:
    """A heading's words, less its hidden parts and a forum's label, unless they are all it has."""
    found = heading.xpath(_HEADING_TEXT)
    aside = {text for part in heading.xpath(_NOT_THE_TITLE) for text in part.itertext()}
    pieces = [one if isinstance(one, str) else " " for one in found]
    own = [" " if piece in aside else piece for piece in pieces]
    return own if key_of("".join(own)) else pieces


def _names_section(heading: Any, text: str, names: list[str]) -> bool:
    """Whether a heading links to the board, whose name is put beside the title."""
    links = heading.xpath(".//a/@href | ancestor::a/@href")
    return bool(links) and any(name.endswith(f" : {text}") for name in names)


def _doubt(heading: Any) -> float:
    """What counts against a heading: it is in the site's banner, or of the second rank."""
    in_banner = heading.xpath("ancestor::header[not(ancestor::article or ancestor::main)]")
    return (1.15 if in_banner else 0) + (0.5 if heading.tag == "h2" else 0)


def _without_site(title: str, declared: Declared) -> str:
    host = urls.host_of(declared.url).removeprefix("www.")
    opening, colon, rest = title.partition(": ")
    is_inner_page = bool(urlsplit(declared.url).path.strip("/"))  # a front page is about the site
    if colon and is_inner_page and len(rest.split()) > 1 and declared.is_site(opening):
        title = rest
    elif host and title.lower().startswith(f"{host} "):
        title = title.split(" ", 1)[1].lstrip("-–—|·: ")
    pieces = _SEPARATOR.split(title)  # with the separators at the odd places
    while len(pieces) > 1 and _names_site(pieces[-1], declared):
        pieces = pieces[:-2]
    while len(pieces) > 1 and declared.is_site(pieces[0]):
        pieces = pieces[2:]
    name = "".join(pieces)
    return "" if declared.is_site(name) or _NO_TITLE.fullmatch(key_of(name)) else name


def _without_ending(heading: str, declared: Declared) -> str:
    """Some sites copy the whole of a tab's title, with their name, into the heading."""
    pieces = _SEPARATOR.split(heading)
    is_signed = len(pieces) > 2 and declared.is_site(pieces[-1]) and len(pieces[0].split()) > 1
    return "".join(pieces[:-2]) if is_signed else heading


def _names_site(ending: str, declared: Declared) -> bool:
    """As "Village Notes" and "Village Notes Blog" do on villagenotes.org, and on vn.org."""
    words = ending.split()
    initials = "".join(word[0] for word in words if word[0].isupper())
    forms = [initials, *(" ".join(words[:count]) for count in range(1, 6))]
    return len(words) < 7 and any(map(declared.is_site, forms))


def _agreement(heading: str, names: list[str]) -> float:
    """Over 1 if the heading is a stated title or its main part. Else less, by what they share."""
    key, words = key_of(heading), set(re.findall(r"\w+", heading.casefold()))
    scores = [0.0]
    for name in names:
        parts = [key_of(part) for part in _SEPARATOR.split(name)[::2]]
        others = set(re.findall(r"\w+", name.casefold()))
        if key in (key_of(name), parts[0]):
            scores.append(1.6)
        elif key in parts:
            is_section = len(key) * 2 < max(map(len, parts))
            scores.append(0.4 if is_section else 1.2)
        else:
            shared = len(words & others)
            scores.append(0.9 * shared / min(len(words) + 1, len(others) + 1))
    return max(scores)
