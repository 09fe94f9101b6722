"""MathML as TeX, for formulas that do not carry their own."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from vaultagent.sources.html.elements import dom

_NAMED = """
    ∑sum ∏prod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ∞infty ∂partial ∇nabla ±pm ∓mp ×times
    ÷div ⋅cdot ·cdot ∘circ ⊕oplus ⊗otimes ≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim ≃simeq ≅cong ∝propto
    ≪ll ≫gg ∈in ∉notin ⊂subset ⊆subseteq ⊃supset ⊇supseteq ∪cup ∩cap ∅emptyset ∀forall ∃exists
    ¬neg ∧wedge ∨vee →rightarrow ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow
    ↦mapsto …ldots ⋯cdots ⋮vdots ⋱ddots ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖Vert ∣mid
    ⊥perp ⊤top ∠angle ℏhbar ℓell ′prime †dagger ϕphi φvarphi ϵepsilon εvarepsilon ϑvartheta
    αalpha βbeta γgamma δdelta ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma
    τtau υupsilon χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega
    \\backslash
"""
_SYMBOLS = str.maketrans(
    {entry[0]: f"\\{entry[1:]} " for entry in _NAMED.split()}
    | {sign: f"\\{sign}" for sign in "{}%#&_$"}
    | dict.fromkeys("\u2061\u2062\u2063\u2064\u200b", "")  # "times" and others that are not shown
    | {"−": "-", "∗": "*", "^": r"\hat{}", "~": r"\sim "}
)
_FUNCTION = re.compile(
    r"(arc)?(sin|cos|tan)|sinh|cosh|tanh|cot|sec|csc|log|ln|exp|lim|max|min|sup|inf|det|gcd|arg|dim"
)
_ACCENTS = {
    sign: name
    for name, signs in {
        "hat": "^ˆ\u0302",
        "tilde": "~˜\u0303",
        "overline": "¯‾―_\u0304\u0305",
        "vec": "→\u20d7",
        "dot": "˙.\u0307",
        "ddot": "¨\u0308",
        "overbrace": "⏞",
    }.items()
    for sign in signs
}
_UNDER_ACCENTS = {"⏟": "underbrace", "_": "underline", "―": "underline", "¯": "underline"}
_FONTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_TAKES_LIMITS = re.compile(r"\\(sum|prod|i+nt|oint|big\w+|lim|max|min|sup|inf|\w+brace)\b")
_SILENT = ("annotation", "annotation-xml", "mphantom", "none", "mprescripts")
_TALL = ("mfrac", "mtable")


def tex_of(math: Any) -> str:
    tex = _symbols(math.text_content()) if dom.is_too_deep(math) else _tex(math)
    return " ".join(tex.split())


def _tex(element: Any) -> str:
    tag = str(element.tag).rpartition(":")[2]
    return "" if tag in _SILENT else _WRITERS.get(tag, _row)(element).strip()


def _row(element: Any) -> str:
    parts = [_tex(child) for child in element]
    if not parts:
        return _symbols(element.text or "")
    if len(parts) > 1 and parts[0] in ("(", "[", r"\{", "|") and element[1].tag in _TALL:
        if len(parts) == 2 and element[1].tag == "mtable":  # the cases of a definition
            parts.append("")
        if len(parts) == 3 and parts[2] in (")", "]", r"\}", "|", ""):
            return rf"\left{parts[0]} {parts[1]} \right{parts[2] or '.'}"
    line = ""
    for part in filter(None, parts):
        tight = line.endswith(("(", "[")) or part[0] in "()],!"
        line += part if tight or not line else f" {part}"
    return line


def _symbols(text: str) -> str:
    return "".join(map(_letter, text.strip())).translate(_SYMBOLS)


def _letter(letter: str) -> str:
    """Renderers spell an italic x with a character of its own."""
    italic = letter == "ℎ" or unicodedata.name(letter, "").startswith("MATHEMATICAL ITALIC")
    return unicodedata.normalize("NFKC", letter) if italic else letter


def _name(element: Any) -> str:
    text = element.text_content().strip()
    if _FUNCTION.fullmatch(text):
        return f"\\{text}"
    font = _FONTS.get(element.get("mathvariant", ""))
    if not font and len(text) > 1 and text.isascii() and text.isalpha():
        font = "mathrm"
    return f"\\{font}{{{_symbols(text).strip()}}}" if font else _symbols(text)


def _words(element: Any) -> str:
    text = re.sub(r"[{}$]", r"\\\g<0>", element.text_content().replace("\\", ""))
    return rf"\text{{{text}}}" if text.strip() else r"\;"


def _arguments(element: Any, count: int) -> list[str]:
    return ([_tex(child) for child in element] + [""] * count)[:count]


def _scripted(signs: str) -> Callable[[Any], str]:
    def write(element: Any) -> str:
        base, *scripts = _arguments(element, len(signs) + 1)
        if not base or ((element[0].tag.startswith("msu") or " " in base) and base[-1] not in ")]"):
            base = f"{{{base}}}"
        return base + "".join(f"{sign}{{{tex}}}" for sign, tex in zip(signs, scripts, strict=True))

    return write


def _stacked(sign: str, command: str, accents: dict[str, str]) -> Callable[[Any], str]:
    def write(element: Any) -> str:
        base = _tex(element[0]) if len(element) else ""
        if len(element) < 2:
            return base
        if accent := accents.get(element[1].text_content().strip()):
            return f"\\{accent}{{{base}}}"
        if _TAKES_LIMITS.match(base):
            return f"{base}{sign}{{{_tex(element[1])}}}"
        return f"\\{command}{{{_tex(element[1])}}}{{{base}}}"

    return write


def _fraction(element: Any) -> str:
    above, below = _arguments(element, 2)
    if re.fullmatch(r"0[a-z]*", element.get("linethickness", "")):
        return rf"{{{above} \atop {below}}}"
    return rf"\frac{{{above}}}{{{below}}}"


def _root(element: Any) -> str:
    base, degree = _arguments(element, 2)
    return rf"\sqrt[{degree}]{{{base}}}"


def _fenced(element: Any) -> str:
    opening = _symbols(element.get("open", "(")) or "."
    closing = _symbols(element.get("close", ")")) or "."
    separator = _symbols(element.get("separators", ",")[:1])
    return rf"\left{opening} {f'{separator} '.join(map(_tex, element))} \right{closing}"


def _table(element: Any) -> str:
    rows = []
    for row in element:
        cells = list(row)[1:] if row.tag == "mlabeledtr" else row
        rows.append(" & ".join(map(_tex, cells)))
    kind = "aligned" if element.get("columnalign", "").startswith("right left") else "matrix"
    return rf"\begin{{{kind}}} " + r" \\ ".join(rows) + rf" \end{{{kind}}}"


def _multiscripts(element: Any) -> str:
    """Pairs of scripts follow the base, and those after <mprescripts> stand before it."""
    base, *scripts = list(element) or [dom.made("none")]
    sides, side, count = ["", ""], 1, 0
    for script in scripts:
        if script.tag == "mprescripts":
            side, count = 0, 0
            continue
        if tex := _tex(script):
            sides[side] += f"{'_^'[count % 2]}{{{tex}}}"
        count += 1
    return f"{'{}' if sides[0] else ''}{sides[0]}{_tex(base)}{sides[1]}"


_WRITERS: dict[str, Callable[[Any], str]] = {
    "mi": _name,
    "mo": _name,
    "mtext": _words,
    "ms": _words,
    "mspace": lambda element: rf"\; {_row(element)}",
    "msub": _scripted("_"),
    "msup": _scripted("^"),
    "msubsup": _scripted("_^"),
    "munderover": _scripted("_^"),
    "mover": _stacked("^", "overset", _ACCENTS),
    "munder": _stacked("_", "underset", _UNDER_ACCENTS),
    "mfrac": _fraction,
    "msqrt": lambda element: rf"\sqrt{{{_row(element)}}}",
    "mroot": _root,
    "mfenced": _fenced,
    "mtable": _table,
    "mmultiscripts": _multiscripts,
}
