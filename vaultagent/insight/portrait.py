"""The creature as a still SVG, for a vault without the plugin. It follows creature.ts."""

import math
from collections.abc import Iterable, Iterator

from vaultagent.core.anatomy import SHAPES, STAGES, Body, Rgb, dye, hexadecimal, mix
from vaultagent.insight.expression import Expression, expression_of
from vaultagent.psyche.affect import Pad

Point = tuple[float, float]

_WHITE, _BLACK, _LEAF = (255, 255, 255), (0, 0, 0), (116, 184, 122)
_POINTS = 72


def draw(body: Body, mood: Pad, asleep: bool = False) -> str:
    face, number, color = expression_of(mood, body), body.numbers, body.colors
    size = number["radius"] / 100 * STAGES[body.stage]
    tall = 1 + face.posture + 0.1 * number["drift_stretch"]
    skin = mix(dye(color["core"], color["drift_color"], number["drift"]), face.tint, 0.2)
    shades = {0: mix(skin, _WHITE, 0.5), 0.55: skin, 1: mix(skin, color["accent"], 0.6)}
    edge, tint = list(_outline(body)), hexadecimal(face.tint)
    floor = max(y for _, y in edge)
    top = min(-110, 98 - size * tall * (floor - edge[0][1] + 38))
    half = max(150, 135 * size / tall)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-half:.0f} {top:.0f} {2 * half:.0f} '
        f'{130 - top:.0f}" width="{2 * half:.0f}" height="{130 - top:.0f}">',
        '<radialGradient id="skin" cx="0.42" cy="0.38" fx="0.35" fy="0.24" r="0.68">',
        *(f'<stop offset="{at}" stop-color="{hexadecimal(one)}"/>' for at, one in shades.items()),
        f'</radialGradient><radialGradient id="glow"><stop offset="0.4" stop-color="{tint}" '
        f'stop-opacity="0.34"/><stop offset="1" stop-color="{tint}" stop-opacity="0"/>',
        f'</radialGradient><ellipse cy="{(top + 130) / 2:.0f}" rx="{half:.0f}" '
        f'ry="{(130 - top) / 2:.0f}" fill="url(#glow)"/>',
        _oval(0, 108, 88 * size / tall, 9 * size, _BLACK, 0.14),
        f'<g transform="translate(0 108) rotate({20 * face.tilt:.1f}) scale({size / tall:.3f} '
        f'{size * tall:.3f}) translate(0 {-floor:.1f})" stroke="{hexadecimal(color["outline"])}" '
        'stroke-width="3.5" stroke-linejoin="round" stroke-linecap="round">',
        *_sprout(body, face, edge[0][1]),
        _shape(edge, "url(#skin)"),
        f'<g transform="translate({6 * face.gaze[0]:.1f} {8 * face.gaze[1]:.1f}) '
        f'rotate({37 * face.tilt:.1f})">',
        *_features(body, face, asleep),
        "</g></g></svg>",
    ]
    return "\n".join(parts) + "\n"


def _outline(body: Body) -> Iterator[Point]:
    for angle in (math.tau * at / _POINTS for at in range(_POINTS)):
        waves = (height * math.cos(k * angle) for k, height in enumerate(SHAPES[body.shape], 1))
        far = 1 + sum(waves) + 0.04 * body.numbers["drift_ripple"] * math.cos(9 * angle)
        yield 100 * far * math.sin(angle), -92 * far * math.cos(angle)


def _sprout(body: Body, face: Expression, top: float) -> Iterator[str]:
    leaves = list(STAGES).index(body.stage) + 1
    fill = hexadecimal(dye(_LEAF, body.colors["drift_color"], body.numbers["drift"]))
    for at in range(leaves):
        place = 0.5 if leaves == 1 else at - (leaves - 1) / 2
        angle = math.degrees(place * (0.8 if leaves > 2 else 1.4) * (1 - 3 * face.posture))
        yield (
            f'<path transform="translate(0 {top + 4:.1f}) rotate({angle:.1f})" fill="{fill}" '
            'd="M0 0C-17-12-12-30 0-38C12-30 17-12 0 0"/>'
        )


def _features(body: Body, face: Expression, asleep: bool) -> Iterator[str]:
    count, size = int(body.numbers["eyes"] + 0.5), body.numbers["eye_size"]
    pitch = max(body.numbers["eye_spacing"] * (0.75 if count > 2 else 1), 2 * size + 4)
    for side in (-58, 58):
        yield _oval(side, 24, 14, 8, body.colors["accent"], 0.2 + 0.45 * max(0, face.smile))
    for at in range(count):
        x = (at - (count - 1) / 2) * pitch
        yield f'<g transform="translate({x:.1f} -8)">'
        yield from _eye(body, face, (x < 0) - (x > 0), asleep)
        yield "</g>"
    fill = hexadecimal(mix(body.colors["outline"], body.colors["accent"], 0.45))
    yield _shape(((x, y + 14 + 1.1 * size) for x, y in _mouth(face)), fill)


def _eye(body: Body, face: Expression, inward: int, asleep: bool) -> Iterator[str]:
    width, outline = body.numbers["eye_size"], body.colors["outline"]
    height, lids = width * face.open, []
    for x, rim in _across(20):
        bottom = max(-rim, min(rim, 1 - face.arch * (0.75 + 0.75 * rim)))
        top = min(bottom, max(-rim, 2 * face.lid - 1 + 0.5 * face.slant * x * inward))
        lids.append((x, 0.1 + 0.4 * rim, 0.1 + 0.4 * rim) if asleep else (x, top, bottom))
    apart = [at for at, (_, top, bottom) in enumerate(lids) if bottom - top > 0.001]
    lids = lids[max(0, apart[0] - 1) : apart[-1] + 2] if apart else lids
    edge = [(width * x, height * top) for x, top, _ in lids]
    edge += [(width * x, height * bottom) for x, _, bottom in reversed(lids)]
    x = 0.45 * width * face.gaze[0]
    y, pupil = 0.45 * height * (face.gaze[1] + face.lid - 1.1 * face.arch), width * face.pupil
    yield f'<clipPath id="eye{inward}">{_shape(edge, "none")}</clipPath>{_shape(edge, "#fff")}'
    yield f'<g clip-path="url(#eye{inward})">'
    yield _oval(x, y, pupil, pupil, mix(face.tint, outline, 0.4))
    yield _oval(x, y, 0.66 * pupil, 0.66 * pupil, mix(outline, _BLACK, 0.5))
    yield _oval(x - 0.34 * pupil, y - 0.36 * pupil, 0.27 * pupil, 0.27 * pupil, _WHITE)
    yield f"</g>{_shape(edge, 'none')}"
    brow, dip = -height * (1 - 1.1 * face.lid) - 10, 8 * face.slant * inward
    opacity = min(1, 0.25 + 1.5 * abs(face.slant) + 3 * abs(face.tilt))
    yield (
        f'<path fill="none" opacity="{opacity:.2f}"'
        f' d="M{-0.7 * width:.1f} {brow - dip:.1f}Q0 {brow - 7 * (1 - 1.3 * abs(face.slant)):.1f} '
        f'{0.7 * width:.1f} {brow + dip:.1f}"/>'
    )


def _mouth(face: Expression) -> list[Point]:
    smile, upper, lower = abs(face.smile), [], []
    half = 9 + 14 * smile - 10 * face.gape * (1 - smile)
    for x, rim in _across(24):
        y = 12 * face.smile * (0.5 - x * x) * (1 - 0.7 * face.tremor) * (1 - face.gape)
        y += 2.6 * face.tremor * math.cos(3 * math.pi * x) - 9 * face.smirk * x
        upper.append((half * x, y - 16 * face.gape * rim * (1 - smile)))
        lower.append((half * x, y + 42 * face.gape * rim * (0.25 + 0.75 * smile)))
    return upper + lower[::-1]


def _across(steps: int) -> list[Point]:
    """Half a unit circle, from left to right."""
    angles = (math.pi * at / steps for at in range(steps + 1))
    return [(-math.cos(angle), math.sin(angle)) for angle in angles]


def _shape(points: Iterable[Point], fill: str) -> str:
    return f'<polygon fill="{fill}" points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in points)}"/>'


def _oval(x: float, y: float, width: float, height: float, color: Rgb, opacity: float = 1) -> str:
    return (
        f'<ellipse cx="{x:.1f}" cy="{y:.1f}" rx="{width:.1f}" ry="{height:.1f}" stroke="none" '
        f'fill="{hexadecimal(color)}" opacity="{opacity:.2f}"/>'
    )
