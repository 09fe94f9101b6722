"""Where a page leads that is only a step on the way to another. For child processes only."""

import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from vaultagent.web import urls

_REFRESH = re.compile(r"\s*(\d{1,2})(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_SCRIPTED = re.compile(
    r"""\blocation(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*(["'])([^"'\s]+)\1\s*(?:[;)}<\n]|$)"""
)
_LEAVING = re.compile(
    r"redirect(?:ing|ed| notice)|redirig(?:iendo|id[oa])|redireccionando|aviso de redirecci"
    r"|you(?: are|'re|’re) (?:now |about to )?leav|will take you to"
    r"|external (?:link|site|website)|is sending you to|has moved"
    r"|(?:saliendo|salir) de|abandona(?:r|ndo)|(?:enlace|sitio|p[aá]gina) extern|te llevará a",
    re.IGNORECASE,
)
_NOWHERE = re.compile(r"\s*(javascript:|mailto:|#|/?$)", re.IGNORECASE)  # as "go back" is
_LONGEST_WAIT = 15  # seconds; a later refresh keeps a page fresh or ends a login
_SHORT_SCRIPT = 1_500  # characters; a longer one is a program, which may go to many places
_BARE_WORDS = 12


def target_of(tree: Any, url: str, text: str) -> str:
    """The address, perhaps relative, that a short page sends its reader to. `text` is all of it."""
    if refreshed := _refreshed(tree, "not(ancestor::noscript)"):
        return refreshed
    is_leaving = bool(_LEAVING.search(text))
    is_bare = len(text.split()) <= _BARE_WORDS
    if (is_leaving or is_bare) and (scripted := _scripted(tree, is_leaving)):
        return scripted
    links = {str(link) for link in tree.xpath("//a/@href") if urls.is_web(link)}
    carried = [value for _, value in parse_qsl(urlsplit(url).query) if urls.is_web(value)]
    if carried and (is_leaving or (is_bare and carried[0] in links)):
        return carried[0]
    # On its own site, the refresh in a <noscript> leads to a page about turning scripts on.
    outward = [link for link in links if not urls.same_site(link, url)]
    fallback = _refreshed(tree, "ancestor::noscript")
    if fallback and (is_leaving or is_bare) and not re.search(r"(?i)js|script", fallback):
        return fallback
    if not is_leaving or not _LEAVING.search(text[:200]):
        return ""
    own = tree.xpath("//a[not(ancestor::nav or ancestor::footer)]/@href")
    onward = outward or [link for link in own if not _NOWHERE.match(link)]
    return str(onward[0]) if len(onward) == 1 and len(text.split()) <= 5 * _BARE_WORDS else ""


def _refreshed(tree: Any, where: str) -> str:
    for meta in tree.xpath(f"//meta[@http-equiv and {where}]"):
        match = _REFRESH.match(meta.get("content", ""))
        if match and meta.get("http-equiv").lower() == "refresh" and int(match[1]) <= _LONGEST_WAIT:
            return match[2].strip()
    return ""


def _scripted(tree: Any, is_leaving: bool) -> str:
    scripts = [one for one in tree.xpath("//script/text() | //@onload") if len(one) < _SHORT_SCRIPT]
    if not is_leaving:  # then only a jump that always happens counts
        scripts = [one for one in scripts if not re.search(r"\bif\b|click|&&|\|\|", one)]
    targets = {found[2] for script in scripts for found in _SCRIPTED.finditer(script)}
    target = targets.pop().replace("\\/", "/") if len(targets) == 1 else ""
    return re.sub(r"\\(?:u00|x)([0-9a-fA-F]{2})", lambda code: chr(int(code[1], 16)), target)
