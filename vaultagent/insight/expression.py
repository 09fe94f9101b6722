"""A face as a continuous function of the mood, by the rules of the plugin's expression.ts."""

import math
from dataclasses import dataclass

from vaultagent.core.anatomy import Body, Rgb, mix
from vaultagent.psyche.affect import Pad

_WARM, _COOL, _HOT, _STILL = (255, 176, 59), (84, 128, 214), (226, 66, 60), (120, 178, 170)


@dataclass(frozen=True)
class Expression:
    open: float  # the eye's height, where 1 is round
    lid: float  # how much of it the upper lid covers
    slant: float  # above 0 the lids and brows dip toward the nose
    arch: float  # how far the lower lid rises, as in a smile
    gaze: tuple[float, float]
    pupil: float
    smile: float
    gape: float
    smirk: float
    tremor: float
    posture: float
    tilt: float
    tint: Rgb


def expression_of(mood: Pad, body: Body) -> Expression:
    p, a, d = (
        math.tanh(2.2 * value * body.numbers[f"{part}_gain"])
        for part, value in mood._asdict().items()
    )
    glad, glum, keen, weary, bold, meek = (max(0, value) for value in (p, -p, a, -a, d, -d))
    cross = _within(3.5 * glum * bold)
    return Expression(
        open=1.08 + 0.3 * a,
        lid=_within(0.72 * weary + 0.3 * bold * (1 - keen) + 0.3 * cross, 0, 0.7),
        slant=_within(0.45 * d * (1 - glad * keen * 2) + 1.8 * glum * d, -1, 1),
        arch=_within(1.25 * glad * glad * (1 - 0.75 * bold), 0, 0.75),
        gaze=(
            -0.9 * meek * keen + 0.45 * keen * (1 - abs(p)),
            0.8 * meek * (1 - keen) + 0.3 * weary - 0.35 * keen,
        ),
        pupil=0.62 + 0.1 * p - 0.5 * glum * keen,
        smile=p + 0.2 * (1 - abs(p)) * (1 - weary),
        gape=_within(keen * (1 - 1.6 * glum) - 0.2),
        smirk=bold * bold * (1 - keen),
        tremor=_within(5 * glum * keen * meek),
        posture=0.07 * a + 0.06 * d,
        tilt=0.3 * keen * max(0, 1 - 1.4 * abs(p)) - 0.05 * weary,
        tint=mix(mix(mix(_STILL, _WARM, glad), _COOL, _within(1.4 * glum)), _HOT, cross),
    )


def _within(value: float, least: float = 0, most: float = 1) -> float:
    return min(most, max(least, value))
