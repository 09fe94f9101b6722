"""How text is treated before it is shown or written, by whose it is.

The owner's keeps every byte, and a copy of it is `inert.contained`. A stranger's is `inert.inert`:
it is written out again with only plain formatting. A model's keeps all of Obsidian's formatting
and every byte that it can, and loses only its hazards.
"""

import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import accumulate

from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.hazards import Hazard, cured, hazards_in
from vaultagent.vault.markup.inert import without_controls
from vaultagent.vault.markup.stretches import Stretches

# Tag characters show as nothing, but in the flags that are spelled with them.
_HIDDEN = re.compile("(?<![🏴\U000e0000-\U000e007f])[\U000e0000-\U000e007f]+")


class WouldRun(Exception):
    """An edit would change or wake something that runs, on lines that are not the model's."""


def of_model(text: str, top_heading: int | None = None) -> str:
    """A model's Markdown, fit for a note. Its highest heading gets the level `top_heading`."""
    text = visible(text).strip()
    text = _with_literal_stars(_headed(text, top_heading) if top_heading else text)
    return cured(text, hazards_in(text))


def of_model_line(text: str) -> str:
    """A model's Markdown as one line, which starts no list, quote or heading."""
    line = " ".join(visible(text).split())
    if not re.match(r"==[^\s=]|~~[^\s~]|#[^\s#]", line):
        line = re.sub(r"^(?=\* |`{3,}[^`]*$|[*_ ]+$)", r"\\", markdown.guard_line_starts(line))
    return of_model(line)


def of_edit(before: str, after: str) -> str:
    """`after` is the owner's text `before` with a model's edit in it. Raises WouldRun.

    What ran or loaded already is the owner's, and stays as it is.
    """
    changed = _changed_lines(before, after)

    def is_on_changed_line(one: Hazard) -> bool:
        return any(start <= one.start <= end for start, end in changed)

    owners, new = Counter(one.whole for one in hazards_in(before)), []
    for one in sorted(hazards_in(after), key=is_on_changed_line):
        if owners[one.whole]:
            owners[one.whole] -= 1
        elif is_on_changed_line(one):
            new.append(one)
        else:
            raise WouldRun
    return cured(after, new)


def visible(text: str) -> str:
    """The text without the characters that would hide or reorder what the owner is shown."""
    return _HIDDEN.sub("", without_controls(re.sub("\r\n?|[\u2028\u2029]", "\n", text)))


def _changed_lines(before: str, after: str) -> list[tuple[int, int]]:
    """Where in `after` each run of new lines starts and ends."""
    lines = after.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    steps = SequenceMatcher(None, before.split("\n"), lines).get_opcodes()
    new = ((first, last) for kind, _, _, first, last in steps if kind in ("insert", "replace"))
    return [(starts[first], starts[last] - 1) for first, last in new]


def _headed(text: str, top: int) -> str:
    parts = Stretches(text)
    outermost = (one for one in parts.tokens if one.type == "heading_open" and not one.level)
    headings = [one for one in outermost if parts.at(parts.extent(one)[1] - 1).kind != "math"]
    shift = top - min((int(token.tag[1]) for token in headings), default=top)
    pieces, at = [], 0
    for token in headings:
        start, end = parts.extent(token)
        lines = text[start:end].split("\n")
        title = " ".join(lines[:-1]) or lines[0].lstrip().lstrip("#")
        pieces += [text[at:start], f"{'#' * min(6, int(token.tag[1]) + shift)} {title.strip()}"]
        at = end
    return "".join([*pieces, text[at:]])


def _with_literal_stars(text: str) -> str:
    """In `*4417# and 12*34` the stars are not emphasis. One alone needs no escape."""
    if not markdown.LITERAL_STAR.search(text):
        return text
    parts = Stretches(text)
    crowded = {
        paragraph.start() + star.start()
        for paragraph in re.finditer(r"(?:.+\n?)+", parts.without_code)
        if paragraph[0].count("*") > 1
        for star in markdown.LITERAL_STAR.finditer(paragraph[0])
    }
    escaped = {at for at in crowded if parts.at(at).kind == "prose"}
    return re.sub(r"\*", lambda star: "\\*" if star.start() in escaped else "*", text)
