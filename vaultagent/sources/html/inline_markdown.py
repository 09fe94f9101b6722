"""One line of a page as Markdown: its emphasis, links, code, formulas and footnote marks."""

import re
from collections.abc import Sequence
from itertools import groupby

from vaultagent.sources.html.blocks import Style
from vaultagent.vault.markup import markdown

Spans = Sequence[tuple[str, Style]]
_APART = "\0"  # ends a formula or a mark, which some characters must not follow directly


def inline(spans: Spans, emphasis: bool = True) -> str:
    runs = [
        (struck, _emphasised(list(group), emphasis))
        for struck, group in groupby(spans, lambda span: span[1].struck)
    ]
    line = ""
    for at, (struck, text) in enumerate(runs):
        before, core, after = _trimmed(text)
        if struck and core:
            # Struck words must never read as current, so they get the space that the marks need.
            following = runs[at + 1][1][:1] if at + 1 < len(runs) else ""
            if line[-1:] == "~" or (line[-1:].isalnum() and not core[0].isalnum()):
                before = " "
            if following == "~" or (following.isalnum() and not core[-1].isalnum()):
                after = " "
            text = f"{before}~~{core}~~{after}"
        line += text
    line = re.sub(r"(?<=\$)\0(?=[\d$])|(?<=\])\0(?=\()", " ", line).replace(_APART, "")
    return re.sub(r"^(\[\^\d+\]):", r"\1\\:", " ".join(line.split()))


def _emphasised(spans: Spans, emphasis: bool) -> str:
    runs = [
        (marks, _scripted(list(group)))
        for marks, group in groupby(spans, lambda span: span[1].emphasis if emphasis else "")
    ]
    line = ""
    for at, (marks, text) in enumerate(runs):
        before, core, after = _trimmed(text)
        following = after + (runs[at + 1][1] if at + 1 < len(runs) else "")
        # Markdown cannot mark part of a word reliably.
        apart = not re.search(r"[\w*~\\]$", (line + before)[-1:]) and not following[:1].isalnum()
        line += f"{before}{marks}{core}{marks}{after}" if apart and core else text
    return line


def _scripted(spans: Spans) -> str:
    line = ""
    for tag, group in groupby(spans, lambda span: span[1].script):
        text = _linked(list(group))
        before, core, after = _trimmed(text)
        line += f"{before}<{tag}>{core}</{tag}>{after}" if tag and core else text
    return line


def _linked(spans: Spans) -> str:
    line = ""
    for url, group in groupby(spans, lambda span: span[1].link):
        runs = groupby(group, lambda span: (span[1].code, span[1].formula, span[1].note))
        text = "".join(_run(list(run)) for _, run in runs)
        before, core, after = _trimmed(text)
        if url and core:
            line = line[:-1] + "\\!" if line.endswith("!") else line
            text = before + markdown.link(core, url) + after
        line += text
    return line


def _run(spans: Spans) -> str:
    style = spans[0][1]
    if style.note:
        return f"[^{style.note.label}]{_APART}"
    if style.formula:
        return markdown.math(" ".join(tex for tex, _ in spans)) + _APART
    before, core, after = _trimmed("".join(text for text, _ in spans))
    if style.code:
        return before + (markdown.code_span(" ".join(core.split())) if core else "") + after
    return before + markdown.escape(core).replace("$", "\\$") + after


def _trimmed(text: str) -> tuple[str, str, str]:
    core = text.strip()
    return " " if text[:1].isspace() else "", core, " " if core and text[-1].isspace() else ""
