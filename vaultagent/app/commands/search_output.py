"""Search results for a person to read."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from rich.console import Console
from rich.padding import Padding
from rich.style import Style
from rich.text import Text

from vaultagent.app import terminal
from vaultagent.search import passages
from vaultagent.text import stems
from vaultagent.text.words import folded_words

_SHOWN_CHARACTERS = 320
_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*")
_NEXT_ROW = re.compile(r"\n(?=[^\S\n]*(?:[-*+|]|\d+[.)]|\w+:) )")
_BLOCK_ID = re.compile(r" (\^[A-Za-z0-9-]+)$")


def link(vault_name: str, hit: dict[str, Any]) -> str:
    """An address that opens the note in Obsidian, at the hit's block or heading."""
    block = _BLOCK_ID.search(hit["text"])
    anchor = block[1] if block else re.sub(r"[#|^:\[\]%]", " ", hit["heading"])
    file = hit["path"].removesuffix(".md")
    file += f"#{anchor}" if anchor and hit["kind"] != "canvas" else ""
    name = quote(vault_name, safe="", errors="replace")
    return f"obsidian://open?vault={name}&file={quote(file, safe='')}"


def show(vault_name: str, query: str, found: Sequence[dict[str, Any]]) -> None:
    console = Console(highlight=False)
    wanted = {form for forms in stems.wanted(query) for form in forms}
    for number, hit in enumerate(found):
        place = Text(terminal.tamed(f"{hit['path']}:{hit['line_start']}"), "bold cyan")
        facts = " · ".join(filter(None, [hit["heading"], hit["date"]]))
        address = link(vault_name, hit)
        if number:
            console.print()
        console.print(Text.assemble(place, (f"  {terminal.tamed(facts)}", "dim")), soft_wrap=True)
        rows = filter(None, map(passages.without_markup, _NEXT_ROW.split(hit["text"])))
        excerpt = _excerpt(terminal.tamed(" · ".join(rows)), wanted)
        if console.is_terminal:
            console.print(Padding(excerpt, (0, 2), expand=False))
        else:
            console.print(Text("  ") + excerpt, soft_wrap=True)
        console.print(Text.assemble("  ", (address, Style(dim=True, link=address))), soft_wrap=True)


def _excerpt(words: str, wanted: set[str]) -> Text:
    """The part around the first of the query's words, with each of them marked."""
    marks = [
        word.span()
        for word in _WORD.finditer(words)
        if any(wanted.intersection(stems.forms(part)) for part in folded_words(word[0]))
    ]
    latest = min(marks[0][0] - 80 if marks else 0, len(words) - _SHOWN_CHARACTERS)
    start = words.rfind(" ", 0, max(0, latest)) + 1
    end = words.find(" ", start + _SHOWN_CHARACTERS)
    text = Text(words)
    for first, last in marks:
        text.stylize("bold yellow", first, last)
    cut = text[start : end if end > 0 else len(words)]
    return Text.assemble("…" if start else "", cut, "…" if end > 0 else "")
