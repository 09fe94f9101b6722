"""Three pictures a second from a video, decoding as little as will do. For child processes only.

Decoding everything would take longer than the rest of the job. The sizes of the packets already
tell where the picture changes, so each run of frames is decoded only up to its last change.
"""

from __future__ import annotations  # av.Packet is generic only to the type checker

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import av
from av.container import InputContainer

from vaultagent.engines.container import length_of

STEP = 1 / 3
_OPENING_SECONDS = 0.75  # from each keyframe: enough to see what is moving
_SETTLE_SECONDS = 1.4  # after a change
_WHOLE_UP_TO = 90  # seconds; a short clip may change its captions too subtly for packet sizes
_LONGEST_BLIND = 12
_LONGEST_RUN = 2000  # packets
_MOST_REPEATS = 3


@dataclass(frozen=True)
class SampledFrame:
    time: float
    frame: av.VideoFrame


def sampled_frames(container: InputContainer, stream: av.VideoStream) -> Iterator[SampledFrame]:
    due = 0.0
    last: SampledFrame | None = None
    for now, jumped in _decoded(container, stream):
        # A slow or variable frame rate holds each picture for several steps.
        if last and not jumped:
            for _ in range(_MOST_REPEATS):
                if due + 0.1 < now.time:
                    yield SampledFrame(due, last.frame)
                    due += STEP
        if now.time >= due - 0.08:
            yield now
            due = max(due, now.time - 0.1) + STEP
        last = now
    for _ in range(_MOST_REPEATS):
        if last and due < length_of(container):
            yield SampledFrame(due, last.frame)
            due += STEP


def _decoded(
    container: InputContainer, stream: av.VideoStream
) -> Iterator[tuple[SampledFrame, bool]]:
    """Each decoded frame, and whether frames were left out just before it."""
    codec = stream.codec_context
    codec.thread_type = "AUTO"
    whole = length_of(container) <= _WHOLE_UP_TO
    base, rate = float(stream.time_base or 0), float(stream.guessed_rate or 25)
    origin = (stream.start_time or 0) * base
    count = 0
    shown = -STEP
    jumped = False
    for run, complete in _runs(container, stream):
        times = [
            (count + at) / rate if packet.pts is None else packet.pts * base - origin
            for at, packet in enumerate(run)
        ]
        count += len(run)
        if complete and len(run) == 1 and 0 <= times[0] - shown < STEP / 2:
            continue  # every frame is a keyframe
        shown = times[0]
        span = max(times) - min(times)
        wanted = len(run)
        if complete and run[0].is_keyframe and not whole:
            until = _worth_decoding_until(run, times)
            wanted = max(at for at, time in enumerate(times) if time <= until) + 1
        # Frames that no other is built on can be skipped, if there are plenty.
        codec.skip_frame = "NONREF" if len(run) > 12 * span > 0 else "DEFAULT"
        ordered = iter(sorted(times))
        for frame in _frames(codec, run[:wanted], drain=complete):
            time = next(ordered, shown) if frame.pts is None else frame.pts * base - origin
            yield SampledFrame(max(0, time), frame), jumped
            jumped = False
        jumped = wanted < len(run)


def _frames(codec: Any, packets: Sequence[av.Packet[Any]], drain: bool) -> Iterator[av.VideoFrame]:
    for packet in [*packets, None] if drain else packets:
        try:
            yield from codec.decode(packet)
        except av.InvalidDataError:  # a damaged packet costs a moment, not the video
            continue
    if drain:
        codec.flush_buffers()


def _runs(
    container: InputContainer, stream: av.VideoStream
) -> Iterator[tuple[list[av.Packet[Any]], bool]]:
    """The packets from each keyframe to the next, and whether the next run starts afresh."""
    run: list[av.Packet[Any]] = []
    for packet in container.demux(stream):
        if not packet.size:
            continue
        if run and (packet.is_keyframe or len(run) >= _LONGEST_RUN):
            yield run, packet.is_keyframe
            run = []
        run.append(packet)
    if run:
        yield run, True


def _worth_decoding_until(run: Sequence[av.Packet[Any]], times: Sequence[float]) -> float:
    start, end = times[0], max(times)
    sizes = [packet.size for packet in run[1:]]
    if end - start < 2 * _SETTLE_SECONDS:
        return end
    peaks: dict[int, int] = {}
    for time, size in zip(times[1:], sizes, strict=True):
        second = min(int(time - start), int(end - start) - 1)
        peaks[second] = max(peaks.get(second, 0), size)
    quietest = min(peaks.values())
    if quietest < run[0].size / 50:  # a still picture: anything more than noise is a change
        change = 2 * quietest + 40
    elif end - start > _LONGEST_BLIND or len(sizes) < 5 * (end - start):
        return end
    else:
        change = 2 * sorted(sizes)[len(sizes) * 4 // 5]
    changes = [time for time, size in zip(times[1:], sizes, strict=True) if size > change]
    return max(changes) + _SETTLE_SECONDS if changes else start + _OPENING_SECONDS
