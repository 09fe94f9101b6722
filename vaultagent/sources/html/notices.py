"""A notice that a site shows for a while in place of the page that was asked for."""

import re
from urllib.parse import unquote, urlsplit

from vaultagent.sources.document import Document
from vaultagent.text.words import without_accents
from vaultagent.web import urls

_PHRASES = re.compile(
    r"""
    (not|n't|un)\ ?(\w+\ )?(available|accessible|offered)\ (\w+\ ){0,3}
        (in|from|to)\ (your|most|the\ e)
    | (not|n't)\ (\w+\ ){0,2}(in|from)\ your\ (region|country|area|location)
    | (temporarily|currently)\ (unavailable|offline|down|closed) | service\ unavailable
    | (down|closed|offline)\ for\ (\w+\ )?maintenance
    | (under|undergoing|scheduled|planned)\ maintenance
    | (be|we're)\ (right\ back|back\ (soon|shortly)) | try\ again\ (later|in\ a) | waiting\ room
    | you\ are\ (now\ )?in\ (line|the\ queue) | too\ many\ requests | (verify|confirm)\ your\ age
    | (unsupported|outdated)\ browser | browser\ is\ (not|no\ longer)\ supported
    | no\ (esta\ |se\ encuentra\ )?disponible\ (en|desde|para)\ ([ts]u|la\ union)
    | no\ (esta\ )?disponible\ (temporalmente|en\ este\ momento) | temporalmente\ (no|fuera|cerrad)
    | (en|por|de)\ mantenimiento | fuera\ de\ servicio | volve(re)?mos\ (pronto|enseguida|en\ breve)
    | (intent|vuelv)\w+\ (\w+\ ){0,3}mas\ tarde | sala\ de\ espera
    | (verifi|confirm)\w+\ [ts]u\ edad
    """,
    re.VERBOSE,
)
_PATH = re.compile(
    r"/(un-?available|not[-_]available|no[-_]disponible|maintenance|mantenimiento|notice|aviso"
    r"|(geo|region)[-_]?(block|restrict)\w*|blocked|bloqueado|restricted|consent|gdpr|paywall"
    r"|subscribe|suscri\w+|age[-_](gate|check)|offline)(\.\w+)?/?$",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    r"short|link|goto|redirect|share|moved|page|post|story|article|index|home|enlace|corto|pagina"
)
_SHORT_PATH = re.compile(
    r"/(\w{,12}|([a-z]|go|to|ir|out|click|track|(short|link|share|redir|enlace)\w*)/.*)/?",
    re.IGNORECASE,
)
_LONGEST_WORDS = 350
_OPENING_CHARACTERS = 400
_TELLING_WORDS = 2  # in an address, enough to say what its page is about


def is_notice(link: str, reached: str, found: Document) -> bool:
    """Whether a link was redirected to something else than its own page.

    A short link says nothing of its target, so there the target must itself read as a notice.
    """
    asked, got = urlsplit(link), urlsplit(reached)
    if asked.path.rstrip("/") == got.path.rstrip("/"):
        return False
    is_own_site = urls.same_site(link, reached)
    if is_own_site and not got.path.strip("/") and not got.query:
        return _is_about_something_else(asked.path, reached, found.title)
    if len(found.content.split()) > _LONGEST_WORDS or found.authors:
        return False
    if _PATH.search(got.path) and not _PATH.search(asked.path):
        return True
    if is_own_site and len(asked.path) > 1 and asked.path in unquote(got.query):  # to return to
        return True
    if _last_name(asked.path) == _last_name(got.path):  # the same page, moved
        return False
    opening = _folded(f"{found.title}\n{found.content[:_OPENING_CHARACTERS]}")
    if _PHRASES.search(opening):
        return True
    text = f"{found.title} {found.content}"
    return (
        is_own_site and not found.published and _is_about_something_else(asked.path, reached, text)
    )


def may_stand_in(link: str, reached: str, found: Document) -> bool:
    """Whether a link to a page of its own led to a short page that shows no sign of being it.

    One such link may be an old address. Two that lead to the same page have met a notice.
    """
    asked, got = urlsplit(link), urlsplit(reached)
    if len(found.content.split()) > _LONGEST_WORDS or found.authors:
        return False
    name = _last_name(asked.path)
    if _SHORT_PATH.fullmatch(asked.path) or name in re.split(r"[/.]", unquote(got.path)):
        return False
    if name.isdecimal() and name in re.findall(r"\d+", got.path):
        return False
    if not urls.same_site(link, reached) and len(_telling_words(asked.path)) < _TELLING_WORDS:
        return False  # as a newsletter's link, which counts the click
    return not names_page(link, f"{found.title} {unquote(got.path)}")


def names_page(link: str, title: str) -> bool:
    """Whether most of the words at the end of an address are in a title."""
    named, folded = _telling_words(urlsplit(link).path), _folded(title)
    return sum(word in folded for word in named) * 2 > len(named)


def _telling_words(path: str) -> list[str]:
    named = re.findall(r"(?<![^-_])[a-z]{4,}(?![^-_])", _folded(_last_name(path)))
    return [word for word in named if not _SAYS_NOTHING.fullmatch(word)]


def _last_name(path: str) -> str:
    return unquote(path).rstrip("/").rpartition("/")[2].partition(".")[0]


def _is_about_something_else(path: str, reached: str, text: str) -> bool:
    """Whether an address names its subject, and none of those words is where it led."""
    named, there = _telling_words(path), _folded(f"{unquote(reached)} {text}")
    return len(named) >= _TELLING_WORDS and not any(word in there for word in named)


def _folded(text: str) -> str:
    return without_accents(text).casefold().replace("’", "'")
