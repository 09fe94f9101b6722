"""What a body is made of, with its defaults and bounds. The plugin reads the same JSON file."""

import colorsys
import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import resources

Rgb = tuple[float, float, float]

_ALL = json.loads((resources.files("vaultagent.core") / "anatomy.json").read_bytes())
NUMBERS: dict[str, list[float]] = _ALL["numbers"]  # the default, the least and the most
COLORS: dict[str, str] = _ALL["colors"]
SHAPES: dict[str, list[float]] = _ALL["shapes"]  # the heights of the outline's waves
STAGES: dict[str, float] = _ALL["stages"]  # sizes, from the first stage to the last
_WORDS = {"shape": list(SHAPES), "stage": list(STAGES)}


@dataclass(frozen=True)
class Body:
    """A body with a usable value for each part. `wrong` names the parts that were mistyped."""

    numbers: dict[str, float]
    colors: dict[str, Rgb]
    shape: str
    stage: str
    wrong: tuple[str, ...]


def body_of(typed: Callable[[str], str]) -> Body:
    """`typed` gives the text of a property."""
    texts = {part: typed(f"body_{part}") for part in (*NUMBERS, *COLORS, *_WORDS)}
    valid = {part: checked(part, text) for part, text in texts.items()}
    numbers = {
        part: usual if math.isnan(value := _number(texts[part])) else min(most, max(least, value))
        for part, (usual, least, most) in NUMBERS.items()
    }
    colors = {part: rgb(str(valid[part] or usual)) for part, usual in COLORS.items()}
    shape, stage = (str(valid[part] or known[0]) for part, known in _WORDS.items())
    invalid = (part for part in texts if valid[part] is None)
    wrong = (part for part in invalid if texts[part] or not part.startswith("drift"))
    return Body(numbers, colors, shape, stage, tuple(wrong))


def checked(part: str, text: str) -> float | str | None:
    """The value as it is stored, or None if the part cannot have it."""
    text = text.strip().lower()
    if part in _WORDS:
        return text if text in _WORDS[part] else None
    if part in COLORS:
        return f"#{text.lstrip('#')}" if re.fullmatch(r"#?([\da-f]{3}){1,2}", text) else None
    value, (_, least, most) = _number(text), NUMBERS[part]
    return (int(value) if value.is_integer() else value) if least <= value <= most else None


def allowed(part: str) -> str:
    if part in _WORDS:
        return ", ".join(_WORDS[part])
    return '"#rrggbb"' if part in COLORS else "{:g} … {:g}".format(*NUMBERS[part][1:])


def rgb(text: str) -> Rgb:
    digits = text.lstrip("#")
    red, green, blue = bytes.fromhex(digits if digits[3:] else "".join(2 * one for one in digits))
    return red, green, blue


def hexadecimal(color: Rgb) -> str:
    return f"#{bytes(map(round, color)).hex()}"


def mix(start: Rgb, end: Rgb, share: float) -> Rgb:
    red, green, blue = (old + (new - old) * share for old, new in zip(start, end, strict=True))
    return red, green, blue


def dye(start: Rgb, end: Rgb, share: float) -> Rgb:
    """Mix round the wheel of hues, since a straight mix of opposite colours is grey."""
    old, new = (
        (colorsys.rgb_to_hsv(*c)[0] if max(c) else 0, max(c) - min(c), max(c)) for c in (start, end)
    )
    hue, chroma, top = mix(old, (old[0] + (new[0] - old[0] + 0.5) % 1 - 0.5, *new[1:]), share)
    return colorsys.hsv_to_rgb(hue % 1, chroma / (top or 1), top)


def _number(text: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan
