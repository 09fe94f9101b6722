"""One picture for each slide or scene of a video. For child processes only."""

import io
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image

from vaultagent.core import limits
from vaultagent.engines.video import frame_diff
from vaultagent.engines.video.frame_diff import CELL, Cells, FrameSignature
from vaultagent.engines.video.sampling import STEP, SampledFrame

_COMPARED_SIDE = 480
_SAVED_SIDE = 1024
_QUALITY = 76
_REACH = 8  # samples on each side that tell what is busy
_BUSY_SHARE = 0.3
_SHORTEST_SCENE = 3  # samples; anything shorter is a transition
_MOST_REMEMBERED = 240
_SPARES_AT = (0.4, 0.75)  # shares of a video that turns out to be one long shot
_SPARES_FROM = 120  # seconds


@dataclass(frozen=True)
class ComparedFrame:
    sample: SampledFrame
    signature: FrameSignature


@dataclass(eq=False)
class Scene:
    start: float
    seconds: float  # on screen, in all
    signature: FrameSignature
    jpeg: bytes
    size: tuple[int, int]


@dataclass
class _Shot:
    """Frames that show the same thing. The one kept is from near the middle, clear of any fade."""

    first: ComparedFrame
    count: int = 0
    marks: list[ComparedFrame] = field(default_factory=list)

    def add(self, compared: ComparedFrame) -> None:
        self.count += 1
        if self.count.bit_count() == 1:
            self.marks = [*self.marks[-1:], compared]

    @property
    def middle(self) -> ComparedFrame:
        return self.marks[-1 if self.count.bit_count() > 1 and self.count < 8 else 0]


class SceneFinder:
    def __init__(self, seconds: float, pixel_shape: float) -> None:
        self.cuts: list[float] = []
        self._seconds = seconds
        self._pixel_shape = pixel_shape
        self._scenes: list[Scene] = []
        self._previous: Scene | None = None
        self._shot: _Shot | None = None
        self._fleeting: _Shot | None = None
        self._spares: list[ComparedFrame] = []

    def see(self, compared: ComparedFrame) -> None:
        shot = self._shot
        if shot is None or _has_ended(shot, compared):
            self._close(compared.sample.time)
            self._shot = shot = _Shot(compared)
        shot.add(compared)
        due = sum(compared.sample.time >= share * self._seconds for share in _SPARES_AT)
        is_lively = compared.signature.busy.mean() > 0.1
        if due > len(self._spares) and is_lively and not compared.signature.is_blank:
            self._spares.append(compared)

    def finish(self) -> list[Scene]:
        self._close(max(self._seconds, self._shot.middle.sample.time if self._shot else 0))
        if not self._scenes and self._fleeting:
            self._keep(self._fleeting, STEP)
        if len(self._scenes) == 1 and self._seconds >= _SPARES_FROM:
            for spare in self._spares:
                self._scene(spare, spare.sample.time, STEP)
        footage = [scene for scene in self._scenes if scene.signature.is_footage]
        # Every slide says something new, whereas a few pictures give the feel of any footage.
        allowed = min(limits.FRAMES // 2, round(6 + 3 * math.sqrt(self._seconds / 60)))
        dropped = set(footage) - set(_spread(footage, allowed, self._seconds))
        kept = [scene for scene in self._scenes if scene not in dropped]
        return _spread(kept, limits.FRAMES, self._seconds)

    def picture(self, frame: av.VideoFrame) -> Image.Image:
        """A frame, upright and in its true shape, whatever the file's rotation and pixels."""
        width, height = frame.width * self._pixel_shape, frame.height
        scale = min(1, _SAVED_SIDE / max(width, height))
        size = {"width": max(1, round(width * scale)), "height": max(1, round(height * scale))}
        image: Image.Image = frame.to_image(**size, interpolation="AREA")
        return image.rotate(frame.rotation, expand=True) if frame.rotation else image

    def _close(self, now: float) -> None:
        shot = self._shot
        if shot is None or shot.middle.signature.is_blank:
            return
        if shot.count >= _SHORTEST_SCENE:
            self._keep(shot, now - shot.first.sample.time)
        elif not self._fleeting or shot.count > self._fleeting.count:
            self._fleeting = shot

    def _keep(self, shot: _Shot, seconds: float) -> None:
        signature, start = shot.middle.signature, shot.first.sample.time
        previous = self._previous
        alike = (s for s in reversed(self._scenes) if not frame_diff.differ(s.signature, signature))
        seen = next(alike, None)
        if seen:
            seen.seconds += seconds
        elif (
            previous
            and previous is self._scenes[-1]
            and frame_diff.builds_on(previous.signature, signature)
        ):
            start, seconds = previous.start, previous.seconds + seconds
            self._scenes.pop()
            self.cuts.pop()
        scene = seen or self._scene(shot.middle, start, seconds)
        if scene is not previous:
            self.cuts.append(start)
        self._previous = scene

    def _scene(self, compared: ComparedFrame, start: float, seconds: float) -> Scene:
        if len(self._scenes) >= _MOST_REMEMBERED:
            self._scenes = _spread(self._scenes, _MOST_REMEMBERED - 10, start)
        image = self.picture(compared.sample.frame)
        stream = io.BytesIO()
        image.save(stream, "JPEG", quality=_QUALITY, optimize=True)
        scene = Scene(start, seconds, compared.signature, stream.getvalue(), image.size)
        self._scenes.append(scene)
        return scene


def compared_frames(samples: Iterator[SampledFrame]) -> Iterator[ComparedFrame]:
    """Each sample, with the cells that are in motion around that time."""
    waiting: deque[ComparedFrame] = deque()
    motion: deque[Cells] = deque(maxlen=2 * _REACH)
    last: ComparedFrame | None = None
    last_change: Cells | None = None
    for compared in _reduced(samples):
        change = None
        if last and compared.sample.time - last.sample.time < 2 * STEP:
            change = frame_diff.changed_cells(last.signature.grey, compared.signature.grey)
        # A cut changes a cell once. Motion changes it, or its neighbour, twice running.
        if change is not None and last_change is not None:
            motion.append(change & frame_diff.grown(last_change) if change.any() else change)
        last, last_change = compared, change
        waiting.append(compared)
        if len(waiting) > _REACH:
            yield _with_busy(waiting.popleft(), motion)
    yield from (_with_busy(compared, motion) for compared in waiting)


def _with_busy(compared: ComparedFrame, motion: deque[Cells]) -> ComparedFrame:
    if not motion:
        return compared
    busy = np.mean(motion, axis=0) >= _BUSY_SHARE
    if not busy.any():
        return compared
    return replace(compared, signature=replace(compared.signature, busy=frame_diff.grown(busy, 2)))


def _reduced(samples: Iterator[SampledFrame]) -> Iterator[ComparedFrame]:
    to_grey, to_colours = VideoReformatter(), VideoReformatter()
    shape: tuple[int, int] | None = None
    last: ComparedFrame | None = None
    for sample in samples:
        frame = sample.frame
        if last and frame is last.sample.frame:
            yield ComparedFrame(sample, last.signature)
            continue
        cells = _COMPARED_SIDE / CELL / max(frame.width, frame.height)
        shape = shape or (max(1, round(frame.height * cells)), max(1, round(frame.width * cells)))
        rows, columns = shape
        width, height = columns * CELL, rows * CELL
        small = to_grey.reformat(frame, width, height, "yuv420p", interpolation="AREA")
        grey = np.array(small.to_ndarray()[:height], np.uint8)
        colours = to_colours.reformat(small, columns, rows, "rgb24", interpolation="AREA")
        still = np.zeros(shape, bool)
        signature = FrameSignature(grey, np.array(colours.to_ndarray(), np.uint8), still)
        last = ComparedFrame(sample, signature)
        yield last


def _has_ended(shot: _Shot, compared: ComparedFrame) -> bool:
    if frame_diff.differ(shot.marks[-1].signature, compared.signature):
        return True
    # A slow pan or fade never differs much from its latest frame.
    has_moved_on = shot.first is not shot.marks[-1]
    return has_moved_on and frame_diff.differ(shot.marks[0].signature, compared.signature)


def _spread(scenes: list[Scene], count: int, end: float) -> list[Scene]:
    """Thin the scenes out where they are brief and crowded, so that all of the video is shown."""
    kept = list(scenes)

    def worth(at: int) -> float:
        following = kept[at + 1].start if at + 1 < len(kept) else max(end, kept[at].start)
        gap = following - kept[at - 1].start
        return (1 + gap) * math.sqrt(1 + kept[at].seconds)

    while len(kept) > max(1, count):
        del kept[min(range(1, len(kept)), key=worth)]
    return kept
