"""Emotions last minutes and feed a mood that lasts days, in pleasure, arousal and dominance."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from vaultagent.psyche.appraisal import Appraisal

EMOTION_SECONDS = 15 * 60
MOOD_SECONDS = 36 * 3600
MOST_DRIFT = 0.3

_DRIFT = 0.08
_IMPRINT = 0.15  # the share of an emotion that ends up in the mood

Traits = Mapping[str, float]  # each from 0 to 1


class Pad(NamedTuple):
    pleasure: float = 0.0
    arousal: float = 0.0
    dominance: float = 0.0

    def plus(self, other: "Pad", times: float = 1) -> "Pad":
        return Pad(*(mine + times * theirs for mine, theirs in zip(self, other, strict=True)))

    def dot(self, other: "Pad") -> float:
        return sum(mine * theirs for mine, theirs in zip(self, other, strict=True))

    def bounded(self, most: float = 1) -> "Pad":
        return Pad(*(max(-most, min(most, value)) for value in self))


EMOTIONS = {
    "joy": Pad(0.7, 0.4, 0.2),
    "pride": Pad(0.6, 0.3, 0.7),
    "gratitude": Pad(0.8, 0.2, -0.1),
    "curiosity": Pad(0.2, 0.6, 0.1),
    "shame": Pad(-0.7, 0.2, -0.7),
    "frustration": Pad(-0.6, 0.6, 0.2),
    "disappointment": Pad(-0.6, -0.3, -0.5),
    "worry": Pad(-0.5, 0.5, -0.5),
    "sorrow": Pad(-0.6, -0.3, -0.2),
}
MOODS = {
    "neutral": Pad(),
    "calm": Pad(0.15, -0.2, 0),
    "content": Pad(0.4, -0.05, 0.1),
    "cheerful": Pad(0.55, 0.4, 0.2),
    "curious": Pad(0.15, 0.35, 0.05),
    "confident": Pad(0.3, 0.1, 0.5),
    "irritable": Pad(-0.35, 0.35, 0.25),
    "uneasy": Pad(-0.3, 0.25, -0.3),
    "low": Pad(-0.4, -0.2, -0.3),
    "listless": Pad(-0.1, -0.45, -0.1),
}


def baseline(traits: Traits) -> Pad:
    """Mehrabian's (1996) weights from the five traits, halved to leave a mood room to move."""
    o, c, e, a, s = (
        traits[name] - 0.5
        for name in ("openness", "conscientiousness", "extraversion", "agreeableness", "stability")
    )
    return Pad(
        0.21 * e + 0.59 * a + 0.19 * s,
        0.15 * o + 0.30 * a - 0.57 * s,
        0.25 * o + 0.17 * c + 0.60 * e - 0.32 * a,
    )


def drifted(drift: Pad, anchor: Pad, lived: Pad) -> Pad:
    """The baseline is the anchor plus the drift. A sleep moves it toward the lived mood."""
    return drift.plus(lived.plus(anchor.plus(drift), -1), _DRIFT).bounded(MOST_DRIFT)


def emotions_of(event: Appraisal) -> dict[str, float]:
    """The emotions that an event stirs, each with its strength from 0 to 1."""
    if event.congruence >= 0:
        outcome = "pride" if event.agency == "self" else "joy"
    elif event.agency == "owner":
        outcome = "sorrow"
    elif event.coping >= 0.5:
        outcome = "frustration"
    else:
        outcome = "disappointment" if event.agency == "self" else "worry"
    found = {
        outcome: abs(event.congruence),
        "gratitude" if event.approval > 0 else "shame": abs(event.approval),
        "curiosity": event.novelty - 0.5,
    }
    return {name: strength for name, strength in found.items() if strength > 0}


def blend(emotions: Mapping[str, float]) -> Pad:
    total = Pad()
    for name, strength in emotions.items():
        total = total.plus(EMOTIONS[name], strength)
    return total


def stirred(
    emotions: Mapping[str, float], new: Mapping[str, float], mood: Pad, stability: float
) -> dict[str, float]:
    """More of a feeling adds less, and so does one that the mood is already full of."""
    result = dict(emotions)
    for name, strength in new.items():
        old, room = result.get(name, 0), 1 - max(0, min(1, 1.5 * mood.dot(EMOTIONS[name])))
        result[name] = old + min(1, strength * (1.5 - stability)) * room * max(0, 1 - old / 2)
    return result


def faded(emotions: Mapping[str, float], seconds: float) -> dict[str, float]:
    left = math.exp(-seconds / EMOTION_SECONDS)
    return {name: strength * left for name, strength in emotions.items()}


def mood_after(mood: Pad, emotions: Mapping[str, float], usual: Pad, seconds: float) -> Pad:
    """The exact solution of m' = (usual - m) / MOOD + IMPRINT * e / EMOTION, as e fades."""
    slow, fast = math.exp(-seconds / MOOD_SECONDS), math.exp(-seconds / EMOTION_SECONDS)
    fed = _IMPRINT * (slow - fast) / (1 - EMOTION_SECONDS / MOOD_SECONDS)
    return usual.plus(mood.plus(usual, -1), slow).plus(blend(emotions), fed)


def word_for(mood: Pad) -> str:
    return min(MOODS, key=lambda word: math.dist(MOODS[word], mood))
