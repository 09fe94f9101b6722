"""Sound of any length as 16 kHz windows, in flat memory. For child processes only."""

from collections.abc import Iterator
from dataclasses import dataclass

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from vaultagent.engines.container import check_length

RATE = 16_000
WINDOW_SECONDS = 240
_SEARCH_SECONDS = 20  # how far back from a window's end to look for a pause
_PAUSE_SAMPLES = RATE * 3 // 10

Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Window:
    start: float
    samples: Samples

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / RATE


def windows(container: InputContainer, stream: av.AudioStream, seconds: int) -> Iterator[Window]:
    """Each window ends at the quietest moment near its end, so that no word is cut in two."""
    pending = bytearray()
    offset = 0
    size = seconds * RATE
    for piece in _decoded(container, stream):
        pending += piece
        while len(pending) >= 2 * size:
            samples = _samples(pending[: 2 * size])
            cut = _quietest(samples)
            yield Window(offset / RATE, samples[:cut])
            del pending[: 2 * cut]
            offset += cut
            check_length(offset / RATE)  # a header can understate it
    if pending:
        yield Window(offset / RATE, _samples(pending))


def _decoded(container: InputContainer, stream: av.AudioStream) -> Iterator[bytes]:
    shape = None
    resampler = None
    for packet in container.demux(stream):
        try:
            frames = packet.decode()
        except av.InvalidDataError:  # one damaged packet should not cost the recording
            continue
        for frame in frames:
            # Joined recordings can change rate or channels midway, which a resampler refuses.
            current = (frame.format.name, frame.layout.name, frame.sample_rate)
            if resampler is None or current != shape:
                resampler, shape = av.AudioResampler("s16", "mono", RATE), current
            yield from (part.to_ndarray().tobytes() for part in resampler.resample(frame))
    if resampler:
        yield from (part.to_ndarray().tobytes() for part in resampler.resample(None))


def _samples(pcm: bytearray) -> Samples:
    samples = np.frombuffer(pcm, np.int16).astype(np.float32)
    samples /= 32768
    return samples


def _quietest(samples: Samples) -> int:
    steps = min(_SEARCH_SECONDS * RATE, len(samples) // 2) // _PAUSE_SAMPLES
    start = len(samples) - steps * _PAUSE_SAMPLES
    loudness = np.square(samples[start:]).reshape(steps, _PAUSE_SAMPLES).mean(axis=1)
    return start + int(loudness.argmin()) * _PAUSE_SAMPLES + _PAUSE_SAMPLES // 2
