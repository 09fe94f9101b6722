"""TeX as pages write it: between delimiters in their text, for a renderer to find."""

import re
from typing import Any

from vaultagent.sources.html.elements import dom

_DELIMITED = re.compile(
    r"""
      (?<!\\) \\\( (?P<inline> (?:[^\\]|\\[^()])++ ) \\\)
    | (?<!\\) \\\[ (?P<display> (?:[^\\]|\\[^\[\]])++ ) \\\]
    | (?<!\\) \$\$ (?P<dollars> (?:[^$\\]|\\.|\$(?!\$))++ ) \$\$
    | (?P<environment> \\begin\{ (?P<name> (?:equation|align|gather|multline|eqnarray)\*? ) \}
        (?: (?!\\(?:begin|end)\{(?P=name)\}) . )*+ \\end\{(?P=name)\} )
    | (?<![\\$]) \$ (?![\s$]) (?P<dollar> [^$]++ ) (?<![\s\\]) \$ (?![\d$])
    """,
    re.VERBOSE | re.DOTALL,
)
_RENDERERS = ("mathjax", "katex", "rendermathinelement")
_SINGLE_DOLLARS = re.compile(r"""["']\$["']\s*,\s*(right["']?\s*:\s*)?["']\$["']""")
_ONLY_TEX = re.compile(r"\\[A-Za-z]{2}|[\w)}][_^][\w{\\]|^[A-Za-z]$")
_PRICE = re.compile(r"\d[\d.,]*+[kKMB]?(?:\s++[^\W\d]{2}|[^\\^_]*[-–/(]$)|.*\bUS$")
_VERBATIM = ("pre", "code", "kbd", "samp", "tt", "script", "style", "textarea", "head")
_BREAK = "\u2028"  # stands for a <br>, which blogs put at the end of each line of a formula


def formula(tex: str, display: bool) -> Any:
    tex = re.sub(r"%\s?<!\[CDATA\[|%\]\]>", "", tex.replace(_BREAK, "\n"))
    lines = (re.sub(r"(?<!\\)%.*", "", line) for line in tex.split("\n")) if "\n" in tex else [tex]
    tex = ("\n" if display else " ").join(filter(None, (" ".join(one.split()) for one in lines)))
    return dom.made("span", {dom.FORMULA: "display" if display else "inline"}, tex)


def undelimited(text: str) -> tuple[str, bool] | None:
    """The TeX and whether it is displayed, if the whole text is one formula in delimiters."""
    match = _DELIMITED.fullmatch(text.strip())
    return _read(match) if match else None


def rewrite(tree: Any) -> None:
    """Only in a page that loads a renderer: anywhere else these signs are shown as they are."""
    loaded = [
        f"{element.get('src', '')} {element.get('href', '')} {element.text or ''}"
        for element in tree.iter("script", "link")
        if "json" not in element.get("type", "")
    ]
    setup = " ".join(filter(_names_a_renderer, loaded))
    if not setup:
        return
    single_dollars = bool(_SINGLE_DOLLARS.search(setup))
    for element in list(tree.iter()):
        if element.tag in _VERBATIM or element.get(dom.FORMULA):
            continue
        own = "".join([element.text or "", *(child.tail or "" for child in element)])
        if ("$" in own or "\\" in own) and not dom.is_inside(element, *_VERBATIM):
            _rewrite_text(element, single_dollars)


def _names_a_renderer(script: str) -> bool:
    script = script.lower()
    return any(name in script for name in _RENDERERS)


def _rewrite_text(element: Any, single_dollars: bool) -> None:
    runs: list[tuple[Any, list[str], list[Any]]] = [(None, [element.text or ""], [])]
    for child in element:
        if child.tag == "br":
            runs[-1][1].append(child.tail or "")
            runs[-1][2].append(child)
        else:
            runs.append((child, [child.tail or ""], []))
    for start, texts, breaks in runs:
        opening, pieces = _split(_BREAK.join(texts), single_dollars)
        if not any(piece.get(dom.FORMULA) for piece in pieces):
            continue
        for one in breaks:
            element.remove(one)
        if start is None:
            element.text = opening
            element[:0] = pieces
        else:
            start.tail = opening
            for piece in reversed(pieces):
                start.addnext(piece)


def _split(text: str, single_dollars: bool) -> tuple[str, list[Any]]:
    """The text before the first formula or break, and then those, each with its tail."""
    pieces = [dom.made("span")]

    def add_text(plain: str) -> None:
        pieces[-1].tail, *lines = plain.replace("\\$", "$").split(_BREAK)
        for line in lines:
            pieces.append(dom.made("br"))
            pieces[-1].tail = line

    done = at = 0
    while match := _DELIMITED.search(text, at):
        if (tex := match["dollar"]) and not _is_formula(tex, single_dollars):
            at = match.end() - 1
            continue
        add_text(text[done : match.start()])
        pieces.append(formula(*_read(match)))
        done = at = match.end()
    add_text(text[done:])
    return pieces[0].tail or "", pieces[1:]


def _is_formula(tex: str, single_dollars: bool) -> bool:
    return not _PRICE.match(tex) and (single_dollars or bool(_ONLY_TEX.search(tex)))


def _read(match: re.Match[str]) -> tuple[str, bool]:
    inline = match["inline"] or match["dollar"]
    return inline or match["display"] or match["dollars"] or match["environment"], not inline
