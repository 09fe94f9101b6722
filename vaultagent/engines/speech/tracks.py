"""Join what several sound tracks say, and say nothing twice. For child processes only.

A screen recording has the microphone on one track and the call on another, and often their mix on
a third. A film has the same sound in stereo and in surround.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

import numpy as np

from vaultagent.engines.speech.audio import RATE, Samples, Window
from vaultagent.engines.speech.types import Cue
from vaultagent.engines.speech.voice_activity import SpeechSpan

_STEP = RATE // 10
_SAME_SOUND = 0.98  # as a correlation of loudness; a second, quieter voice already lowers it
_SAME_WORDS = 0.7
_LONGEST_CUE_SECONDS, _SLACK_SECONDS = 30, 1


class Loudness:
    """How loud one track is at each tenth of a second."""

    def __init__(self) -> None:
        self._times: list[float] = []
        self._levels: list[float] = []

    def add(self, window: Window) -> None:
        levels = _levels(window.samples)
        self._times += (window.start + np.arange(len(levels)) * _STEP / RATE).tolist()
        self._levels += levels.tolist()

    def repeats(self, other: "Loudness", span: SpeechSpan) -> bool:
        """Whether each piece of a span rises and falls as the other track does."""
        for start, end in span.pieces:
            times, own = self._between(start, end)
            their_times, theirs = other._between(start - 1, end + 1)
            if len(own) < 3 or not theirs:
                return False
            pair = np.array([own, np.interp(times, their_times, theirs)])
            if not pair.std(axis=1).all() or np.corrcoef(pair)[0, 1] < _SAME_SOUND:
                return False
        return True

    def _between(self, start: float, end: float) -> tuple[list[float], list[float]]:
        part = slice(bisect_left(self._times, start), bisect_right(self._times, end))
        return self._times[part], self._levels[part]


def joined(earlier: Sequence[Cue], further: Iterable[Cue]) -> list[Cue]:
    """Both in order of time, less the further cues whose words were heard at that moment."""
    starts = [cue.start for cue in earlier]

    def is_new(cue: Cue) -> bool:
        first = bisect_left(starts, cue.start - _LONGEST_CUE_SECONDS)
        near = earlier[first : bisect_right(starts, cue.end + _SLACK_SECONDS)]
        heard = {
            word for one in near if one.end > cue.start - _SLACK_SECONDS for word in _words(one)
        }
        words = _words(cue)
        return not heard or sum(word in heard for word in words) < _SAME_WORDS * len(words)

    return sorted([*earlier, *filter(is_new, further)], key=lambda cue: cue.start)


def _levels(samples: Samples) -> Samples:
    steps = samples[: len(samples) // _STEP * _STEP].reshape(-1, _STEP)
    levels: Samples = np.sqrt(np.square(steps).mean(axis=1))
    return levels


def _words(cue: Cue) -> list[str]:
    return re.findall(r"\w+", cue.text.casefold())
