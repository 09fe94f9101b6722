"""Keeps a source's footnotes apart from those in "Your note", whose labels stay as typed."""

import re

from vaultagent.library.notes import headings
from vaultagent.vault.markup.inert import SOURCE_LABEL
from vaultagent.vault.markup.stretches import Stretches

_DEFINED = re.compile(r"^[ >]*\[\^([^\s\[\]]{1,200})\]:", re.MULTILINE)
_MARK = re.compile(r"(?<!\\)((?:\\\\)*+\[\^)([\w-]{1,200})\]")
_RENAMED = re.compile(rf"(\[\^[\w-]{{1,100}}?)(?:{SOURCE_LABEL})+\]")


def kept_apart(body: str) -> str:
    """The body with a longer label for each footnote of the source that shares one."""
    owners = _defined(headings.text_of(body, "your_note"))
    content = headings.text_of(body, "content") if owners else ""
    if not (shared := owners & _defined(content)):
        return body
    parts = Stretches(content)

    def renamed(mark: re.Match[str]) -> str:
        label = mark[2]
        if label.lower() in shared and not parts.at(mark.start()).sure:
            while label.lower() in owners:
                label += SOURCE_LABEL
        return f"{mark[1]}{label}]"

    above, _, below = body.rpartition(content)
    return above + _MARK.sub(renamed, content) + below


def as_first_written(text: str) -> str:
    """The text as it was before `kept_apart`, whose change is no edit of the owner's."""
    return _RENAMED.sub(r"\1]", text)


def _defined(text: str) -> set[str]:
    return {label.lower() for label in _DEFINED.findall(text)}
