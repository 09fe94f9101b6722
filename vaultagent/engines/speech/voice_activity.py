"""Find the speech in a window of sound, in spans that Whisper takes at one go."""

from dataclasses import dataclass

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from vaultagent.engines.speech.audio import RATE, Samples, Window
from vaultagent.engines.speech.types import Cue

_SPAN_SAMPLES = 30 * RATE
_LOUDEST_GAIN = 100
_DETECTION = VadOptions(min_silence_duration_ms=160, speech_pad_ms=400, max_speech_duration_s=29)


@dataclass(frozen=True)
class SpeechSpan:
    """Pieces of speech joined together, without the silence between them."""

    samples: Samples
    pieces: tuple[tuple[float, float], ...]  # where each starts and ends in the recording

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE

    def cue(self, start: float, end: float, text: str) -> Cue:
        """From times in this span to times in the recording."""
        # Whisper tends to start a line where the last one stopped, just short of a joint.
        slack = min(0.5, max(0, end - start) / 2)
        first = self._moment(start, slack)
        return Cue(first, max(first, self._moment(end, -slack)), text.strip())

    def part(self, first: float, last: float) -> "SpeechSpan":
        """What lies between two times in this span."""
        pieces, time = [], 0.0
        for start, end in self.pieces:
            kept = (max(start, start + first - time), min(end, start + last - time))
            if kept[1] - kept[0] > 1 / RATE:
                pieces.append(kept)
            time += end - start
        return SpeechSpan(self.samples[round(first * RATE) : round(last * RATE)], tuple(pieces))

    def _moment(self, time: float, lean: float) -> float:
        for start, end in self.pieces:
            if time + lean < end - start:
                return min(end, start + max(0, time))
            time -= end - start
        return self.pieces[-1][1]


def speech_spans(window: Window) -> list[SpeechSpan]:
    # Voice detection misses very quiet speech.
    peak = max(float(window.samples.max()), -float(window.samples.min()))
    samples = window.samples * min(_LOUDEST_GAIN, 0.9 / peak) if peak else window.samples
    groups: list[list[tuple[int, int]]] = []
    used = 0
    for span in get_speech_timestamps(samples, _DETECTION):
        size = span["end"] - span["start"]
        if not groups or used + size > _SPAN_SAMPLES:
            groups.append([])
            used = 0
        groups[-1].append((span["start"], span["end"]))
        used += size
    return [
        SpeechSpan(
            np.concatenate([samples[start:end] for start, end in group]),
            tuple((window.start + start / RATE, window.start + end / RATE) for start, end in group),
        )
        for group in groups
    ]
