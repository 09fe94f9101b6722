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
_FRAME_BYTES = 4  # two channels of 16 bits
_MIXED_AT_ONCE = 1 << 17  # samples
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
    size = _FRAME_BYTES * seconds * RATE
    delay = _delay(container, stream)
    for piece in _decoded(container, stream):
        pending += piece
        while len(pending) >= size:
            samples = _mono(pending[:size])
            searched = len(samples) - min(_SEARCH_SECONDS * RATE, len(samples) // 2)
            cut = searched + quietest(samples[searched:])
            yield Window(delay + offset / RATE, samples[:cut])
            del pending[: _FRAME_BYTES * cut]
            offset += cut
            check_length(offset / RATE)  # a header can understate it
    if pending:
        yield Window(delay + offset / RATE, _mono(pending))


def quietest(samples: Samples) -> int:
    """The middle of the quietest moment."""
    steps = len(samples) // _PAUSE_SAMPLES
    loudness = np.square(samples[: steps * _PAUSE_SAMPLES]).reshape(steps, -1).mean(axis=1)
    return int(loudness.argmin()) * _PAUSE_SAMPLES + _PAUSE_SAMPLES // 2


def _delay(container: InputContainer, stream: av.AudioStream) -> float:
    """A track can begin later than the recording does."""
    start = float((stream.start_time or 0) * (stream.time_base or 0))
    return max(0, start - (container.start_time or 0) / av.time_base)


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
                resampler, shape = av.AudioResampler("s16", "stereo", RATE), current
            yield from (part.to_ndarray().tobytes() for part in resampler.resample(frame))
    if resampler:
        yield from (part.to_ndarray().tobytes() for part in resampler.resample(None))


def _mono(pcm: bytearray) -> Samples:
    """Both channels, mixed so that nothing cancels out.

    A plain sum loses whatever the two carry in opposite phase, as a miswired microphone gives it.
    Their difference is therefore added too, turned by a quarter of a cycle, which Whisper does not
    hear.
    """
    pairs = np.frombuffer(pcm, np.int16).reshape(-1, 2)
    samples = np.empty(len(pairs), np.float32)
    for at in range(0, len(pairs), _MIXED_AT_ONCE):
        left, right = pairs[at : at + _MIXED_AT_ONCE].T / 65536
        turned = (
            np.fft.irfft(1j * np.fft.rfft(left - right), len(left)) if (left != right).any() else 0
        )
        samples[at : at + _MIXED_AT_ONCE] = left + right + turned
    return samples
