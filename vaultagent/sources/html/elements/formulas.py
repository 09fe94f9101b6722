"""Formulas that a page marks up, or that a renderer has drawn, each as one span of TeX."""

import json
import re
from typing import Any
from urllib.parse import unquote, unquote_plus

from lxml import html

from vaultagent.sources.html.elements import dom, drawn_math, mathml, tex

_TAGS = ("math", "mml:math", "m:math", "mjx-container", "math-renderer", "d-math", "tex-math")
_RENDERED = re.compile(r"katex|MathJax|mjx-(chtml|math)|MJXc-display|mwe-math-element|ztext-math")
_NAMED = re.compile(r"(?<![a-z])(math|arithmatex|(la)?tex|equation|formula)(?![a-z])", re.I)
_CANDIDATE = re.compile(f"{_RENDERED.pattern}|{_NAMED.pattern}", re.I)
_HOLDS_TEX = re.compile(
    r"(^|\s)(math( (inline|display))?$|math[- ](inline|display|block)|language-math|katex-eq)"
)
_DISPLAY = re.compile(r"(?<![a-z])(display(ed)?(math|equation)?|block)(?![a-z])", re.IGNORECASE)
_ATTRIBUTES = ("data-latex", "data-tex", "data-math", "data-formula", "data-equation", "data-expr")
_IN_ADDRESS = re.compile(
    r"[?&](?:latex|tex|math|formula)=(?P<field>[^&]+)|[?&]cht=tx&(?:[^&?]*&){0,5}chl=(?P<chart>[^&]+)"
    r"|(?:\.latex|\.image|tex\.cgi)\?(?P<query>.+)"
)
_PICTURE_OPTIONS = re.compile(r"\\(dpi\{\d+\}|bg[_{]\w+\}?|fn_\w+|inline)\s*")
_LOOKS_LIKE_TEX = re.compile(r"(?<![\w:\\])\\[A-Za-z]{2}|[_^]\{|\\(frac|sqrt|cdot|times)")
_LOOKS_LIKE_PROSE = re.compile(r"(?<![\\{\w])[^\W\d_]{4}")
_EQUATION = re.compile(r"[\w)] ?(=|\^) ?[\w(-]")
_EQUATION_NUMBER = re.compile(r"\(([\w.]{1,8})\)")


def rewrite(tree: Any, classes: dom.Classes) -> None:
    for script in list(tree.iter("script")):
        if script.get("type", "").startswith(("math/tex", "math/mml")):
            _rewrite_script(script)
    declared = tree.xpath("//span[@data-latex or @data-tex or @data-math]")
    for element in [*declared, *classes.matching(_CANDIDATE), *tree.iter(*_TAGS, "img")]:
        found = _in_picture(element) if element.tag == "img" else _in_markup(element)
        if found and dom.is_in_page(element):
            _put(element, *found)
    tex.rewrite(tree)
    for table in list(tree.iter("table")):
        _rewrite_equations(table)


def _rewrite_script(script: Any) -> None:
    """MathJax 2 keeps the source in a script, and draws it just before."""
    while (drawn := dom.just_before(script)) is not None and _RENDERED.search(dom.names(drawn)):
        dom.remove(drawn)
    source = script.text or ""
    if "mml" in script.get("type"):
        source = _from_mathml(source)
    _put(script, source, "mode=display" in script.get("type"))


def _put(element: Any, source: str, display: bool) -> None:
    # The wrappers go too, since they are often hidden in favour of a drawing.
    while element.getparent().tag in ("span", "pre") and dom.is_alone(element):
        element = element.getparent()
        display = display or element.tag == "pre" or bool(_DISPLAY.search(element.get("class", "")))
    formula = tex.formula(source, display)
    twin = dom.just_before(element)
    if twin is not None and twin.get(dom.FORMULA) and twin.text == formula.text:
        dom.remove(element)
    else:
        dom.replace(element, formula)


def _in_markup(element: Any) -> tuple[str, bool] | None:
    if element.tag in ("html", "body") or not dom.is_in_page(element):
        return None
    name = element.get("class", "")
    display = _is_displayed(element)
    if source := _in_attributes(element):
        return tex.undelimited(source) or (source, display or element.tag == "div")
    if element.tag in _TAGS or _RENDERED.search(name):
        maths = list(element.iter(*_TAGS[:3]))
        if len(maths) == 1 and (element.tag != "div" or display):
            return _in_mathml(maths[0]), display or _is_displayed(maths[0])
        if element.tag == "mjx-container" or element.get("data-mathml"):
            return _in_drawing(element), display
        if "katex" in name.split() and len(element):
            return mathml.tex_of(drawn_math.mathml_of_katex(element)), display
    if any(child.tag != "br" for child in element):
        return None
    text = "\n".join(element.itertext())
    if found := tex.undelimited(text):
        return found
    is_tex = _HOLDS_TEX.search(name) and (element.tag != "div" or _LOOKS_LIKE_TEX.search(text))
    if text.strip() and (is_tex or element.tag in _TAGS) and not text.lstrip().startswith("$"):
        return text, display or element.tag in ("div", "pre")
    return None


def _is_displayed(element: Any) -> bool:
    said = (element.get(name) for name in ("display", "mode", "data-display"))
    return (
        any(value in ("block", "true", "display") for value in said)
        or element.get("block") is not None
        or bool(_DISPLAY.search(element.get("class", "")))
    )


def _in_attributes(element: Any) -> str:
    name = element.get("class", "")
    if "latex-rendered" in name:  # Substack
        found = re.search(
            r'"persistentExpression":("(?:[^"\\]|\\.)*+")', element.get("data-attrs", "")
        )
        try:
            return str(json.loads(found[1])) if found else ""
        except ValueError:
            return ""
    if "mjx-chtml" in name:
        return "".join(element.xpath(".//*[@class='mjx-math']/@aria-label"))
    attributes = (*_ATTRIBUTES, "data-value") if "ql-formula" in name else _ATTRIBUTES
    sources = (element.get(attribute, "") for attribute in attributes)
    return next((source for source in sources if source not in ("", "true", "false")), "")


def _in_mathml(math: Any) -> str:
    for annotation in math.iter("annotation", "mml:annotation", "m:annotation"):
        if "tex" in annotation.get("encoding", "").lower().replace("text", "") and annotation.text:
            source = str(annotation.text)
            return (tex.undelimited(source) or (source,))[0]
    # Some publishers' alternative text is the formula read aloud, or the name of a picture.
    said = math.get("alttext", "")
    if said and (_LOOKS_LIKE_TEX.search(said) or not _LOOKS_LIKE_PROSE.search(said)):
        return (tex.undelimited(said) or (str(said),))[0]
    return _in_attributes(math) or mathml.tex_of(math)


def _in_drawing(element: Any) -> str:
    if source := element.get("data-mathml"):
        return _from_mathml(source)
    given = element.xpath("(.//*[@data-latex])[1]/@data-latex")
    return str(given[0]) if given else mathml.tex_of(drawn_math.mathml_of(element))


def _from_mathml(source: str) -> str:
    math = html.fragment_fromstring(f"<div>{source}</div>", create_parent=True).find(".//math")
    return "" if math is None else _in_mathml(math)


def _in_picture(picture: Any) -> tuple[str, bool] | None:
    alt = picture.get("alt", "").strip()
    address = picture.get("data-src") or picture.get("src", "")
    name = picture.get("class", "")
    parent = picture.getparent()
    around = "" if parent is None else parent.get("class", "")
    display = bool(_DISPLAY.search(name)) or "math" in around.split()
    if found := tex.undelimited(alt):
        return None if _LOOKS_LIKE_PROSE.search(alt) and "\\" not in alt else found
    if alt and _LOOKS_LIKE_TEX.search(alt):
        return alt, display
    if "?" in address and (match := _IN_ADDRESS.search(address)):
        source = unquote(match["query"] or "") or unquote_plus(match["field"] or match["chart"])
        source = _PICTURE_OPTIONS.sub("", source.replace("&space;", " ").replace("&plus;", "+"))
        if not match["query"] or "tex" in address.partition("?")[0]:
            return source, display
    is_symbols = len(alt) == 1 or re.search(r"[=^_+<>(]", alt)
    if not is_symbols or _LOOKS_LIKE_PROSE.search(alt):
        return None
    is_named = _NAMED.search(f"{name} {around} {address[:200]}")
    return (alt, display) if is_named or _EQUATION.search(alt) else None


def _rewrite_equations(table: Any) -> None:
    """A table that only sets formulas beside their numbers is a formula for each row."""
    if table.find(f".//*[@{dom.FORMULA}]") is None or table.find(".//th") is not None:
        return
    words = table.xpath(f".//text()[not(parent::*[@{dom.FORMULA}])]")
    rest = "".join("".join(words).split())
    if _EQUATION_NUMBER.sub("", rest) or not (rest or re.search("eqn|equation", dom.names(table))):
        return
    equations = dom.made("div")
    for row in table.iter("tr"):
        parts = [span.text or "" for span in row.iter("span") if span.get(dom.FORMULA)]
        number = _EQUATION_NUMBER.fullmatch(dom.text_of(row[-1])) if len(row) else None
        if parts:
            tag = rf" \tag{{{number[1]}}}" if number else ""
            equations.append(tex.formula(" ".join(parts) + tag, display=True))
    dom.replace(table, equations)
