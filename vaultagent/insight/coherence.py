"""Did a beat's action answer the need that was under most pressure?"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from vaultagent.insight.beats import Beat
from vaultagent.psyche.choice import ASKED_FOR


@dataclass(frozen=True)
class Coherence:
    beats: int
    share: float | None
    chance: float | None  # the mean share over every shuffle of the same actions among the beats


def counts(beat: Beat) -> bool:
    """Whether a beat had a pressure to answer, and was free to. Only a model's rest counts."""
    free = beat.action not in ASKED_FOR and (beat.action != "rest" or beat.by == "model")
    return beat.had_a_choice and free and bool(beat.pressed)


def of(beats: Iterable[Beat]) -> Coherence:
    if not (judged := list(filter(counts, beats))):
        return Coherence(0, None, None)
    pressed, total = Counter(beat.pressed for beat in judged), len(judged)
    share = sum(beat.pressed in beat.serves for beat in judged) / total
    chance = sum(pressed[need] for beat in judged for need in set(beat.serves)) / total**2
    return Coherence(total, round(share, 3), round(chance, 3))
