"""The MathML behind a formula that MathJax 3 or KaTeX has drawn, where nothing else is left."""

import re
from collections.abc import Iterator
from typing import Any

from vaultagent.sources.html.elements import dom

_TOKENS = ("mi", "mo", "mn", "mtext")
_LAYOUTS = re.compile(r"m(row|frac|sqrt|root|sub|sup|subsup|under|over|underover|table|tr|td)")
_CODE_POINT = re.compile(r"(?:^|mjx-c)(1?[0-9A-F]{2,4})\b")


def mathml_of(container: Any) -> Any:
    math = dom.made("math")
    math.extend(() if dom.is_too_deep(container) else _nodes(container))
    return math


def mathml_of_katex(drawn: Any) -> Any:
    return dom.made("math") if dom.is_too_deep(drawn) else _katex_row(drawn)


def _katex_row(drawn: Any) -> Any:
    row = dom.made("mrow")
    if not dom.is_blank(drawn.text):
        is_words = "text" in drawn.getparent().get("class", "").split()
        row.append(dom.made("mtext" if is_words else "mi", text=drawn.text))
    for child in drawn:
        row.append(_katex_part(child, row))
    return row


def _katex_part(drawn: Any, row: Any) -> Any:
    """KaTeX stacks parts from the bottom up, in a table of class "vlist-t"."""
    classes = drawn.get("class", "").split()
    if not {"msupsub", "mfrac", "sqrt", "op-limits"}.intersection(classes):
        return _katex_row(drawn)
    stacks = drawn.xpath("span[contains(@class, 'vlist-t')]")
    levels = stacks[0].xpath("span[1]/span[1]/span") if stacks else []
    parts = [_katex_row(level) for level in levels if not dom.is_blank(level.text_content())]
    if not parts:
        return _katex_row(drawn)
    if "msupsub" in classes:
        is_lowered = "vlist-t2" in stacks[0].get("class")
        name = "msubsup" if len(parts) > 1 else "msub" if is_lowered else "msup"
        parts.insert(0, row[-1] if len(row) else dom.made("mrow"))
    elif "op-limits" in classes:
        name, parts = (
            "munderover" if len(parts) > 2 else "munder",
            [*parts[1:2], parts[0], *parts[2:]],
        )
    else:
        name, parts = ("mfrac", parts[::-1]) if "mfrac" in classes else ("msqrt", parts)
    layout = dom.made(name)
    layout.extend(parts)
    return layout


def _nodes(drawn: Any) -> Iterator[Any]:
    """What is inside, without the boxes that only place it."""
    for child in drawn:
        name = child.get("data-mml-node") or child.tag.removeprefix("mjx-")
        if name in _TOKENS:
            if (text := _glyphs(child)) != "√":
                yield dom.made(name, text=text)
        elif name.lower() in ("texatom", "mstyle"):
            yield _layout("mrow", child)
        elif name == "munder" and drawn.getparent().tag == "mjx-munderover":  # its lower half
            yield from _nodes(child)
        elif _LAYOUTS.fullmatch(name):
            yield _layout(name, child)
        else:
            yield from _nodes(child)


def _layout(name: str, drawn: Any) -> Any:
    """Parts are drawn from the top down, which is not always MathML's order."""
    parts = list(_nodes(drawn))
    first = drawn[0].tag if len(drawn) else ""
    if first in ("mjx-over", "mjx-root"):
        parts = parts[1:] + parts[:1]
    elif name == "msubsup" or (name == "munderover" and drawn.get("limits") == "false"):
        parts = parts[:1] + parts[:0:-1]
    layout = dom.made(name)
    layout.extend(parts)
    return layout


def _glyphs(token: Any) -> str:
    codes = (_CODE_POINT.search(one.get("data-c") or one.get("class", "")) for one in token.iter())
    return "".join(chr(int(code[1], 16)) for code in codes if code) or dom.text_of(token)
