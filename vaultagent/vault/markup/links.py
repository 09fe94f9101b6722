"""Find the tags of a note, and the files of the vault that it links to."""

import posixpath
import re
from collections.abc import Iterable
from urllib.parse import unquote

from vaultagent.vault.markup.stretches import Stretches

WIKILINK = re.compile(
    r"(?<!\\)(?P<embed>!?)\[\[(?P<name>[^\[\]|#\n]{1,300}?)(?:#(?P<anchor>[^\[\]|\n]{0,200}?))?"
    r"(?:(?P<bar>\\?\|)(?P<label>[^\[\]\n]{0,200}))?\]\]"
)

_TAG = re.compile(r"(?<!\S)#([\w/-]+)")
_MAY_BE_CODE = re.compile(r"`|~~~|\t| {4}")
_LINK = re.compile(
    r"""(?<!\\)\[\[ (?P<wiki>[^\[\]\n]{1,1000}) \]\]
    | (?<!\\)\]\( (?: <(?P<angled>[^<>\n]{1,1000})> | (?P<bare>(?:[^\s()]|\([^\s()]*+\)){1,1000}+) )
      (?:[ ]"[^"\n]{0,200}")? \)""",
    re.VERBOSE,
)
_OUTSIDE = re.compile(r"[a-z][a-z\d+.-]*:|//", re.IGNORECASE)


def without_code(body: str) -> str:
    """The body with its code blanked out. Most notes have none, and parsing one is slow."""
    return Stretches(body).without_code if _MAY_BE_CODE.search(body) else body


def tags_in(listed: str, prose: Iterable[str]) -> tuple[str, ...]:
    """The tags that the property `tags` lists, and then the #tags in text that has no code."""
    found = re.findall(r"[^\s,#]+", listed)
    found += [tag for text in prose if "#" in text for tag in _TAG.findall(text)]
    return tuple(dict.fromkeys(tag for tag in found if not tag.isdigit()))


def targets_in(prose: str, folder: str) -> list[str]:
    """The names in wikilinks, embeds and Markdown links, without heading, block or label.

    A name that starts with ./ or ../ is relative to `folder`, and comes back as a whole path.
    """
    targets = []
    for link in _LINK.finditer(prose):
        if link["wiki"]:  # in a table, the bar before a label is escaped
            name = re.split(r"#|\\?\|", link["wiki"])[0].strip()
        else:
            address = link["angled"] or link["bare"]
            name = "" if _OUTSIDE.match(address) else unquote(address.partition("#")[0])
        if name.startswith(("./", "../")):
            name = posixpath.normpath(posixpath.join(folder, name))
        targets.append(name)
    return list(dict.fromkeys(filter(None, targets)))
