"""Text that is struck out, raised or lowered, whether by its tag or by its style."""

import re
from typing import Any

from vaultagent.sources.html.elements import dom

_UNICODE = {
    "sup": dict(
        zip(
            "0123456789+-−–=()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVW",
            "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ",
            strict=True,
        )
    ),
    "sub": dict(
        zip("0123456789+-−–=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
    ),
}
_ORDINAL = re.compile("st|nd|rd|th")
_ALIGNED = re.compile(r"vertical-align:\s*(sup|sub)")
_STRUCK_CLASS = re.compile(r"^((text-decoration-)?line-?through|strike(-?(through|out))?)$")
_STRIKES = re.compile(r"text-decoration(-line)?\s?:[\w\s]{0,30}line-through")
_CLASS_SELECTOR = re.compile(r"\s*[a-z]*\.([\w-]+)\s*")
_INLINE = ("span", "a", "b", "i", "em", "strong", "font", "p", "li")


def rewrite(tree: Any, classes: dom.Classes) -> None:
    """Mark what a class strikes out: a usual name, or one that the page's own sheet defines."""
    for element in [*classes.matching(_STRUCK_CLASS), *classes.named(_striking_classes(tree))]:
        if element.tag in _INLINE:
            element.set(dom.STRUCK, "")


def _striking_classes(tree: Any) -> list[str]:
    found = []
    for sheet in tree.iter("style"):
        rules = sheet.text.split("}") if "line-through" in (sheet.text or "") else []
        for selectors, _, declarations in (rule.partition("{") for rule in rules):
            if "{" not in declarations and _STRIKES.search(declarations):
                matches = map(_CLASS_SELECTOR.fullmatch, selectors.split(","))
                found += [match[1] for match in matches if match]
    return found


def is_struck(element: Any) -> bool:
    if element.tag in ("del", "s", "strike") or element.get(dom.STRUCK) is not None:
        return True
    style = element.get("style")
    return bool(style and _STRIKES.search(style))


def script_of(element: Any) -> str:
    """ "sup" or "sub" for an element whose text is raised or lowered."""
    if element.tag in _UNICODE:
        return str(element.tag)
    aligned = _ALIGNED.search(element.get("style", "")) if element.tag == "span" else None
    return aligned[1] if aligned else ""


def as_characters(element: Any, script: str) -> str | None:
    """The raised or lowered text as plain characters, unless it needs its tag."""
    for inner in element.iterdescendants():
        if inner.tag not in ("i", "em", "b", "strong", "span", "var", "small", "font"):
            return None
        if inner.get(dom.MARK) or inner.get(dom.FORMULA):
            return None
    text = str(element.text_content())
    core = text.strip()
    if _ORDINAL.fullmatch(core) or not re.search(r"[^\W⁰¹²³⁴-⁹]|[+−-]", core) or core in ("º", "ª"):
        return text
    letters = _UNICODE[script]
    return text.translate(str.maketrans(letters)) if set(core) <= letters.keys() else None
