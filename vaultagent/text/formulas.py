"""TeX formulas in plain characters, for places that cannot typeset them."""

import re
import unicodedata
from contextlib import suppress

_LONGEST = 300
_DEEPEST = 4
_NAMED = """
    times× cdot· pm± mp∓ div÷ le≤ leq≤ ge≥ geq≥ ne≠ neq≠ approx≈ sim~ simeq≃ equiv≡ propto∝ ll≪ gg≫
    infty∞ to→ rightarrow→ leftarrow← Rightarrow⇒ iff⇔ mapsto↦ in∈ notin∉ subset⊂ subseteq⊆ cup∪
    cap∩ forall∀ exists∃ partial∂ nabla∇ sum∑ prod∏ int∫ circ° ldots… dots… cdots⋯ ellℓ hbarℏ
    lt< gt> mid| langle⟨ rangle⟩ prime′ emptyset∅ neg¬ land∧ lor∨ odot⊙ otimes⊗ oplus⊕ lambdaλ
    LambdaΛ sqrt√
"""
_SIGNS = {entry[:-1]: entry[-1] for entry in _NAMED.split()}
_FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan)h?|log|ln|exp|min|max|lim|det|dim|gcd|mod")
_LAYOUT = re.compile(r"\\(?:left|right|[bB]igg?[lr]?|(?:display|text)style|limits)\b|\\!")
_SPACE = re.compile(r"\\(?:[,;: ]|q?quad\b)|~")
_STYLED = re.compile(r"\\(?:text|math|operatorname|boldsymbol|mbox|bm)[a-z]*\s*\{([^{}]*)\}")
_FRACTION = re.compile(r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}")
_ROOT = re.compile(r"√\s*\{([^{}]*)\}")
_SCRIPT = re.compile(r"([_^])\s*(?:\{([^{}]*)\}|([^\s{}\\(]))")
_RAISED = dict(zip("0123456789+-−=()nikxT°′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱᵏˣᵀ°′", strict=True))
_LOWERED = dict(
    zip("0123456789+-=()aehijklmnoprstx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜₓ", strict=True)
)


def in_characters(tex: str) -> str | None:
    """Such as "E = mc²". None for a formula that needs typesetting, such as a matrix."""
    if len(tex) > _LONGEST:
        return None
    text = _SPACE.sub(" ", _LAYOUT.sub("", tex)).replace("\\%", "%")
    text = re.sub(r"\\([A-Za-z]+)", _sign, text)
    for _ in range(_DEEPEST):  # from the innermost braces outwards
        text = _SCRIPT.sub(_script, _STYLED.sub(r"\1", text))
        text = _ROOT.sub(lambda root: f"√{_grouped(root[1])}", text)
        text = _FRACTION.sub(lambda parts: f"{_grouped(parts[1])}/{_grouped(parts[2])}", text)
    return None if "\\" in text else " ".join(re.sub(r"[{}]", "", text).split())


def _sign(command: re.Match[str]) -> str:
    name = command[1]
    if _FUNCTION.fullmatch(name):
        return f" {name}"
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK {case} LETTER {name.removeprefix('var').upper()}")
    return _SIGNS.get(name, command[0])


def _script(found: re.Match[str]) -> str:
    text = (found[2] or found[3] or "").replace(" ", "")
    return _shifted(text, _RAISED if found[1] == "^" else _LOWERED) or f"{found[1]}({text})"


def _shifted(text: str, letters: dict[str, str]) -> str:
    return "".join(letters[one] for one in text) if set(text) <= letters.keys() else ""


def _grouped(text: str) -> str:
    text = text.strip()
    return text if text.isdigit() or len(text) == 1 else f"({text})"
