"""Text that is fit for a note, a chat and a terminal, with no link to a note that is not there."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from vaultagent.core.wording import Language, Message, say
from vaultagent.vault.markup import authors, markdown, titles
from vaultagent.vault.markup.links import WIKILINK
from vaultagent.vault.markup.stretches import Stretches, unescaped

# From a name, as a wikilink has it, to the note's path. None if it is missing or private.
Resolve = Callable[[str], str | None]


@dataclass(frozen=True)
class Cited:
    text: str  # for a terminal
    markdown: str  # for a note or a chat
    paths: tuple[str, ...] = ()  # the notes that it cites
    faults: int = 0  # the quotations and links that failed, and were marked or dropped
    quoted: int = 0  # the quotations that were found in their sources
    misquoted: int = 0  # those that were found nowhere

    def followed_by(self, other: "Cited") -> "Cited":
        pairs = ((self.text, other.text), (self.markdown, other.markdown))
        text, written = ("\n\n".join(filter(None, pair)) for pair in pairs)
        counts = (self.quoted + other.quoted, self.misquoted + other.misquoted)
        return Cited(text, written, self.paths + other.paths, self.faults + other.faults, *counts)


def cited(text: str, resolve: Resolve, language: Language, top_heading: int = 3) -> Cited:
    text = authors.visible(text)
    pieces, paths, at = [], [], 0
    for found in _citations(text):
        path = resolve(found["name"].strip())
        if path and markdown.can_link(path):
            paths.append(path)
            anchor, label = found["anchor"] or "", found["label"] or ""
            if anchor.startswith("^") and not found["embed"]:  # an id is nothing to read
                label = titles.name_of(found)
            link = markdown.wikilink(path, anchor, label)
            link = found["embed"] + link.replace("|", found["bar"] or "|", 1)
        else:
            link = say("talk.no_such_note", language, name=found["name"])
        pieces += [text[at : found.start()], link]
        at = found.end()
    checked = "".join([*pieces, text[at:]])
    safe = authors.of_model(checked, top_heading)
    return Cited(unescaped(titles.as_titles(checked)).strip(), safe, tuple(dict.fromkeys(paths)))


def names_cited(text: str) -> list[str]:
    return list(dict.fromkeys(found["name"].strip() for found in _citations(text)))


def differences(receipts: Iterable[Message]) -> Cited:
    """What the proposals among these receipts would change, as their notes show it."""
    shown = dict.fromkeys(str(one.values["shown"]) for one in receipts if "shown" in one.values)
    whole = "\n\n".join(shown)
    return Cited(unescaped(whole), whole)


def _citations(text: str) -> Iterator[re.Match[str]]:
    """Brackets in code or in math are no citation."""
    parts = Stretches(text)
    return (one for one in WIKILINK.finditer(text) if parts.at(one.start()).kind == "prose")
