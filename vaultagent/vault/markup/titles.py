"""Wikilinks for a reader who cannot follow them, in a chat or a terminal."""

import re
from collections.abc import Iterator

from vaultagent.vault.markup.links import WIKILINK
from vaultagent.vault.markup.stretches import Stretches

_LEADS_TO_A_NAME = re.compile(
    r"(?i)(?:^[\W\d]*|^✓ .*|[(:—–―] ?|\b(?:in|to|from|see|of|by|and|or|with|per|on|at|is|as|read"
    r"|says?|said|writes|argues|for|about|into|like|the|your|dice|afirma|escribe|sobre|el|la|tu"
    r"|unlike|than|en|a|de|del|según|ver|véase|mira|y|o|con|por|es|como|que) )[*_]*\Z"
)
_ENDS_A_CLAUSE = re.compile(r" ?(?:[.,;:!?|(\n]|\Z)| +[A-ZÁÉÍÓÚ¿¡]| (?:and|but|while|y|pero) ")
_BETWEEN_LINKS = re.compile(r"[ ,;]*")

_Run = list[re.Match[str]]


def name_of(link: re.Match[str]) -> str:
    """A link's label, or else its note's name, with no folder and no block."""
    return link["label"] or link["name"].strip().rpartition("/")[2].removesuffix(".md")


def is_in_the_sentence(text: str, start: int, end: int) -> bool:
    """Whether the link here is read as a name, as in "see X", and not as a citation."""
    before = text[max(0, start - 40) : start].rpartition("\n")[2]
    return bool(_LEADS_TO_A_NAME.search(before)) or not _ENDS_A_CLAUSE.match(text, end)


def set_apart(text: str) -> str:
    """Markdown in which a citation stands in brackets, once for sentences that follow each other.

    A link that is part of its sentence stays where it is.
    """
    pieces, at, last = [], 0, list[str]()
    for run in _runs(text):
        start, end = run[0].start(), run[-1].end()
        before = text[max(0, start - 40) : start].rpartition("\n")[2]
        bracketed = before.endswith("(") and text.startswith(")", end)
        links = {link["name"]: link[0] for link in run}
        if bracketed and len(before) > 1:
            start, end = start - 1, end + 1
        elif is_in_the_sentence(text, start, end) or not all(
            re.search(r"\w", _title(link)) for link in run
        ):
            written = text[start:end] if len(links) == len(run) else ", ".join(links.values())
            pieces += [text[at:start], written]
            at, last = end, list(links)
            continue
        lead = text[at:start]
        if list(links) == last and not _is_new_place(lead):
            pieces.append(lead.rstrip(" "))
        else:
            pieces += [lead, f"({'; '.join(links.values())})"]
        at, last = end, list(links)
    return "".join([*pieces, text[at:]])


def as_titles(text: str) -> str:
    """Text in which each link that has a title is that title."""
    text = set_apart(text)
    pieces, at = [], 0
    for link in (link for run in _runs(text) for link in run if _title(link)):
        pieces += [text[at : link.start()], _title(link)]
        at = link.end()
    return "".join([*pieces, text[at:]])


def _title(link: re.Match[str]) -> str:
    """Empty for a link that shows a folder, an anchor or a file, as a receipt's does."""
    is_plain = not (link["anchor"] or link["embed"] or "/" in link["name"])
    return link["label"] or (link["name"] if is_plain else "")


def _is_new_place(since_last: str) -> bool:
    """A new paragraph and a table's row name their source again. A list's next item does not."""
    return "\n\n" in since_last or "|" in since_last


def _runs(text: str) -> Iterator[_Run]:
    """Links that stand side by side."""
    if "[[" not in text:
        return
    parts, run = Stretches(text), _Run()
    for link in WIKILINK.finditer(text):
        if parts.at(link.start()).kind != "prose":
            continue
        if run and not _BETWEEN_LINKS.fullmatch(text, run[-1].end(), link.start()):
            yield run
            run = []
        run.append(link)
    if run:
        yield run
