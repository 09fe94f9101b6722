"""Models cite in many ways. Each is turned into a wikilink here, before anything is checked."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from vaultagent.mind.citing.seen import Seen
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.stretches import Stretches

_LINK = r"\[\[[^\[\]\n]{1,600}\]\]"
_MARKDOWN_LINK = re.compile(
    r"(?<![!\\\]])\[(?P<label>[^\[\]\n]{0,300})\]\((?:<(?P<angled>[^<>\n]{1,600})>"
    rf"|(?P<wiki>{_LINK})|(?P<bare>(?:[^()\n]|\([^()\n]{{0,100}}\)){{1,600}}+))\)"
)
_OUTSIDE = re.compile(r"(?i)[a-z][a-z\d+.-]*:(?! )|//|www\.")
_OF_A_NOTE = re.compile(r"\.md(?:#|$)|#\^|^[^\W\d][^/]+/[^/]{2}")
_ONE_BRACKET = re.compile(r"(?<![\[\\])\[([^\[\]\n]{1,300}#\^[\w-]{1,80})\](?![\](])")
_ID_OUTSIDE = re.compile(r"\[\[([^\[\]|#\n]{1,300})\]\] ?\(?#?\^([A-Za-z0-9-]{4,80})\)?")
_ID_UNMARKED = re.compile(r"\[\[([^\[\]|#^\n]{1,300}?) ?\^([\w-]{1,80})(?=\\?\||\]\])")
_ID_ALONE = re.compile(
    r"\[\[#?\^([\w-]{1,80})\]\]|[\[(]#?\^([\w-]{4,80})[\])](?!:)|(?<!\S)#?\^([\w-]{4,80})"
)
_LOOKS_MADE = re.compile(r"[0-9a-f]{6}")
_QUOTING_LABEL = re.compile(r"\[\[([^\[\]|\n]{1,500}?)\\?\|([\"“«][^\[\]\n]{20,}[\"”»])\]\]")
_FOOTNOTE = re.compile(
    rf"^\[(\^[^\s\[\]]{{1,40}}|\d{{1,3}})\]:? *((?:{_LINK}[ ,;.]*)+)$\n?", re.MULTILINE
)
_FOOTNOTE_MARK = re.compile(r" ?(?<!\[)\[(\^[^\s\[\]]{1,40}|\d{1,3})\](?![\](])")
_DEFINED = re.compile(r"^\[(\^[^\s\[\]]++)\]:| (\^[\w-]++)$", re.MULTILINE)
_EMPTY_LIST = re.compile(
    r"(?i)\n[#* ]{0,9}(?:sources?|references|fuentes?|referencias)[:* ]{0,5}\Z"
)


def as_wikilinks(text: str, seen: Seen, resolve: Callable[[str], str | None]) -> str:
    def from_markdown(link: re.Match[str]) -> str:
        if link["wiki"]:
            return f"{link['label']} {link['wiki']}"
        target = unquote(link["angled"] or link["bare"]).strip().removeprefix("./")
        name = target.partition("#")[0]
        if _OUTSIDE.match(target) or re.search(r"[\[\]|\n]", target):
            return link[0]
        if not (_OF_A_NOTE.search(target) or (name and resolve(name))):
            return link[0]
        return f"[[{target}|{link['label']}]]" if link["label"] else f"[[{target}]]"

    def from_id(found: re.Match[str]) -> str:
        block_id = found[1] or found[2] or found[3]
        if path := seen.path_with_id(block_id):
            return markdown.wikilink(path, f"^{block_id}")
        is_invented = found[1] or (_LOOKS_MADE.fullmatch(block_id) and found[2])
        return "" if is_invented and f"^{block_id}" not in defined else found[0]

    defined = {footnote or own for footnote, own in _DEFINED.findall(text)}
    text = _in_prose(_MARKDOWN_LINK, from_markdown, text)
    text = _in_prose(_ONE_BRACKET, lambda found: f"[[{found[1]}]]", text)
    text = _in_prose(_ID_OUTSIDE, lambda found: f"[[{found[1]}#^{found[2]}]]", text)
    text = _in_prose(_ID_UNMARKED, lambda found: f"[[{found[1]}#^{found[2]}", text)
    text = _in_prose(_QUOTING_LABEL, lambda found: f"{found[2]} [[{found[1]}]]", text)
    return _without_footnotes(_in_prose(_ID_ALONE, from_id, text))


def _without_footnotes(text: str) -> str:
    """A footnote that holds only links gives way to them, at each of its marks."""
    links = {found[1]: found[2].rstrip(" ,;.") for found in _FOOTNOTE.finditer(text)}
    if not links:
        return text
    used = set(_FOOTNOTE_MARK.findall(_FOOTNOTE.sub("", text)))
    text = _in_prose(_FOOTNOTE, lambda found: "" if found[1] in used else found[0], text)
    links = {label: link for label, link in links.items() if label in used}
    text = _in_prose(
        _FOOTNOTE_MARK, lambda found: f" {links[found[1]]}" if found[1] in links else found[0], text
    )
    return _EMPTY_LIST.sub("", text.rstrip())


def _in_prose(pattern: re.Pattern[str], new: Callable[[re.Match[str]], str], text: str) -> str:
    if not pattern.search(text):
        return text
    parts = Stretches(text)
    return pattern.sub(
        lambda found: new(found) if parts.at(found.start()).kind == "prose" else found[0], text
    )
