"""Blocks of code without their line numbers and toolbars, and the language that each is in."""

import re
from itertools import pairwise
from typing import Any

from vaultagent.sources.html.elements import dom

_LANGUAGE = re.compile(
    r"(?<![a-z])(?:language|lang|highlight-source|highlight|src)-(?!lang-)"
    r"([\w+#]+)"
    r"|brush: ?([\w+#]+)|lang:([\w+#]+)"
    r"|^(?:highlight|hljs|sourceCode|syntaxhighlighter) +([\w+#]+)$"
)
_NO_LANGUAGE = re.compile(
    r"plain(text)?|te?xt|none|default|auto|undefined|no\w{7,}|rouge|wrap(per)?|container"
)
_NUMBERS = re.compile(
    r"(?<![\w-])(line-?numbers?-(rows|wrapper)|linenos?|linenum|gutter|lnt?|rouge-gutter"
    r"|[\w-]{0,30}line-?number|cm-gutters|CodeMirror-gutter-wrapper)(?![\w-])",
    re.IGNORECASE,
)
_LINE = re.compile(r"(?<![\w-])((code|token|cm|ec|view)-)?line(?![\w-])")
_TOOLBAR = re.compile(
    r"header|toolbar|copy|clipboard|(?<![a-z])lang(uage)?(-?(label|name))?$", re.I
)
_COPY = re.compile(r"(copy( code| to clipboard)?|copied!?|copiar( código)?|copiado!?)$", re.I)
_NUMERAL = re.compile(r"(?<![a-z])(m[if]?|number|dv|num|lit)(?![a-z])", re.IGNORECASE)
_CODE = re.compile(r"code|highlight|hljs|syntax|crayon|js-file-line", re.IGNORECASE)
_EDITOR = re.compile(r"(?<!\S)(cm-content|CodeMirror-code|w3-code)(?!\S)")
_UNSEEN = ("button", "script", "style", "svg", "textarea", "template", "select")
_LONGEST_TOOLBAR = 40  # characters


def rewrite(tree: Any, classes: dom.Classes) -> None:
    for editor in classes.matching(_EDITOR):
        editor.tag = "pre"
    for code in tree.iter("code"):
        is_block = re.search(r"white-space:\s*pre|display:\s*block", code.get("style", ""))
        if is_block and "\n" in code.text_content().strip() and not dom.is_inside(code, "pre"):
            code.tag = "pre"
    for table in list(tree.iter("table")):
        _drop_gutter(table)
    for pre in list(tree.iter("pre")):
        _drop_toolbars(pre)


def _drop_gutter(table: Any) -> None:
    """A table with numbers on the left and code on the right becomes the code."""
    named = f"{table.get('class', '')} {table.getparent().get('class', '')}"
    if not (_CODE.search(named) or dom.is_inside(table, "pre") or table.find(".//pre") is not None):
        return
    rows = [row.findall("td") for row in table.iter("tr")]
    if not rows or any(len(row) != 2 for row in rows) or table.find(".//th") is not None:
        return
    if len(rows) > 1 and not _CODE.search(named) and not dom.is_inside(table, "pre"):
        return  # a table of numbered examples
    if not all(_is_figures(numbers.text_content()) for numbers, _ in rows):
        return
    cells = [next(cell.iter("pre"), cell) if len(cell) == 1 else cell for _, cell in rows]
    language = language_of(cells[0])
    lines = map(text_of, cells)
    text = "\n".join(line.removesuffix("\n") for line in lines)
    dom.replace(table, dom.made("pre", {"data-lang": language or language_of(table)}, text))


def _drop_toolbars(pre: Any) -> None:
    """Remove the "Copy" and the name of the language that stand just above or below the code."""
    for block in (pre, *list(pre.iterancestors())[:2]):
        for bar in (block.getprevious(), block.getnext()):
            if bar is None or bar.tag not in ("div", "span", "a") or bar.find(".//pre") is not None:
                continue
            text = " ".join(" ".join(bar.itertext()).split())
            if _COPY.fullmatch(text) or (
                _NUMBERS.search(bar.get("class", "")) and _is_figures(text)
            ):
                dom.remove(bar)
            elif language := _language_on(bar, text, language_of(pre)):
                pre.set("data-lang", language)
                dom.remove(bar)
        if block.getparent() is None or len(block.getparent()) > 4:
            return


def _language_on(bar: Any, text: str, known: str) -> str:
    """The code's language, if the bar does nothing but name it."""
    label = _COPY.sub("", text[:_LONGEST_TOOLBAR]).strip()
    if not re.fullmatch(r"[A-Za-z][A-Za-z+#]{0,11}", label):
        return ""
    name = bar.get("class", "")
    is_toolbar = label != text or (_TOOLBAR.search(name) and _CODE.search(name))
    return (known or label) if is_toolbar or label.lower() == known else ""


def _is_figures(text: str) -> bool:
    return not re.search(r"[^\d\s.:|]", text)


def text_of(pre: Any) -> str:
    pieces: list[tuple[str, Any]] = []
    _gather(pre, pieces)
    numbers = _line_numbers(pieces)
    text = "".join(text for at, (text, _) in enumerate(pieces) if at not in numbers)
    return text.replace("\r\n", "\n").replace("\u00a0", " ")


def _gather(element: Any, pieces: list[tuple[str, Any]]) -> None:
    """Add each piece of the text, with the element that holds only it, if there is one."""
    if element.text:
        pieces.append((element.text, None if len(element) else element))
    for child in element:
        if child.tag == "br":
            pieces.append(("\n", None))
        if not _is_furniture(child):
            count = len(pieces)
            _gather(child, pieces)
            is_line = child.get("data-line") is not None or _LINE.search(child.get("class", ""))
            if len(pieces) > count:
                is_block = is_line or child.tag in ("div", "p", "li", "pre", "tr")
                is_open = bool(is_block) and not pieces[-1][0].endswith("\n")
            else:
                is_open = bool(is_line)
            if is_open and not _is_broken_after(child):
                pieces.append(("\n", None))
        if child.tail:
            pieces.append((child.tail, None))


def _is_broken_after(line: Any) -> bool:
    if line.tail:
        return bool(line.tail.startswith(("\n", "\r")))
    return line.getnext() is None or line.getnext().tag == "br"


def _is_furniture(element: Any) -> bool:
    if element.tag in _UNSEEN:
        return True
    name, style = element.get("class", ""), element.get("style", "")
    if element.tag == "div" and element.getprevious() is None and _opens_with_furniture(element):
        return True
    if _NUMBERS.search(name) or "select-none" in name or re.search(r"user-select:\s*none", style):
        return _is_figures(element.text_content())
    if (element.tag in ("div", "a") and _TOOLBAR.search(name)) or re.search(
        r"copy-?(b|code|icon)", name
    ):
        return len(dom.text_of(element)) < _LONGEST_TOOLBAR
    return False


def _opens_with_furniture(first: Any) -> bool:
    """Whether a first <div> is a bar with a button, or the number of a row of two cells."""
    text, row = dom.text_of(first), first.getparent()
    if first.find(".//button") is not None:
        return first.find(".//code") is None and len(text) < _LONGEST_TOOLBAR and len(row) > 1
    return (
        text.isdigit()
        and len(row) == 2
        and row.tag == "div"
        and not row[1].text_content().isdigit()
    )


def _line_numbers(pieces: list[tuple[str, Any]]) -> set[int]:
    """Which pieces count the lines: each line opens with one, and they go up by one."""
    starts = [at for at in range(len(pieces)) if at == 0 or pieces[at - 1][0].endswith("\n")]
    numbers = {}
    for at in starts:
        text, element = pieces[at]
        if text.isspace():
            continue
        if element is None or not re.fullmatch(r" *[0-9]{1,6}[ .:]*", text):
            return set()
        if _NUMERAL.search(element.get("class", "")):  # coloured as a number of the program's
            return set()
        numbers[at] = int(text.strip(" .:"))
    counts = all(after == before + 1 for before, after in pairwise(numbers.values()))
    return set(numbers) if counts and 1 < len(numbers) < len(pieces) / 2 + 1 else set()


def language_of(pre: Any) -> str:
    around = [one for one in list(pre.iterancestors())[:3] if one.tag not in ("body", "html")]
    for element in (*list(pre.iter("code"))[:1], pre, *around):
        found = _LANGUAGE.search(element.get("class", ""))
        names = [
            *(found.groups() if found else ()),
            element.get("data-lang"),
            element.get("data-language"),
        ]
        if element is pre:
            names.append(pre.get("lang") if pre.get("lang") not in ("en", "es") else "")
        if name := next((name for name in names if name and not _NO_LANGUAGE.fullmatch(name)), ""):
            return re.sub(r"\W", "", name.lower().replace("++", "pp").replace("#", "sharp"))
    return ""
