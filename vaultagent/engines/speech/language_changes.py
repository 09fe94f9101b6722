"""Where the language of a recording changes. For child processes only.

Whisper is told one language for each span, and translates or drops whatever is said in another.
"""

from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise

import numpy as np

from vaultagent.engines.speech import audio
from vaultagent.engines.speech.voice_activity import SpeechSpan

Odds = Mapping[str, float]  # the probability of each language
Stretch = tuple[float, float]  # in seconds from the start of a span

_SHORTEST_SECONDS = 1.5  # the language of anything shorter is a guess
LONGEST_SECONDS = 8
_PAUSE_SECONDS = 0.3
# An accent or a related language takes some of the probability, but seldom nearly all of it.
_LIKELY, _RULED_OUT = 0.5, 0.1


def following(current: str, odds: Odds) -> str:
    """The language of some speech, given the language of what came before it."""
    likeliest = max(odds, key=odds.__getitem__)
    has_changed = odds[likeliest] >= _LIKELY and odds.get(current, 0) < _RULED_OUT
    return likeliest if has_changed or not current else current


def phrases_of(span: SpeechSpan, shortest: float = _SHORTEST_SECONDS) -> list[Stretch]:
    """A span cut at its pauses. Of two that are too close together, the quieter one counts."""
    joints = list(accumulate(end - start for start, end in span.pieces))[:-1]
    cuts = [0.0, span.seconds]
    for joint in sorted(joints, key=lambda time: _loudness(span, time)):
        if all(abs(joint - cut) >= shortest for cut in cuts):
            cuts.append(joint)
    return [part for one in pairwise(sorted(cuts)) for part in _halved(span, *one)]


def runs_of(
    span: SpeechSpan, before: str, odds_of: Callable[[Stretch, str], Odds]
) -> list[Stretch]:
    """The parts of a span that are in one language each. Empty if all of it goes on in `before`.

    `odds_of` is given a phrase, and the language that it is expected to be in.
    """
    if span.seconds < _SHORTEST_SECONDS:
        return []
    cuts, language = [], before
    has_left = False  # the language has been ruled out, and the new one is not yet clear
    for phrase in phrases_of(span):
        odds = odds_of(phrase, language)
        is_ruled_out, found = odds.get(language, 0) < _RULED_OUT, following(language, odds)
        if is_ruled_out != has_left:
            cuts.append(phrase[0])
        language, has_left = found, is_ruled_out and found == language
    return list(pairwise(sorted({0, *cuts, span.seconds}))) if cuts else []


def _loudness(span: SpeechSpan, time: float) -> float:
    return float(
        np.square(span.part(max(0, time - _PAUSE_SECONDS), time + _PAUSE_SECONDS).samples).mean()
    )


def _halved(span: SpeechSpan, start: float, end: float) -> list[Stretch]:
    """Speech over music has no pauses, so it is cut where it is quietest."""
    if end - start <= LONGEST_SECONDS:
        return [(start, end)]
    margin = (end - start) / 4
    cut = (
        start
        + margin
        + audio.quietest(span.part(start + margin, end - margin).samples) / audio.RATE
    )
    return [*_halved(span, start, cut), *_halved(span, cut, end)]
