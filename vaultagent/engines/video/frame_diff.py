"""Whether two pictures show the same thing. For child processes only."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

CELL = 10  # pixels; a picture is compared at 480 on its longer side, cell by cell
_DIFFERENT = 28  # levels of grey, above what compression adds
_PIXELS_PER_CELL = 3
_POINTER_CELLS = 4
_MOVING_SHARE = 0.55

Cells = NDArray[np.bool_]
Pixels = NDArray[np.uint8]


@dataclass(eq=False)
class FrameSignature:
    grey: Pixels
    colours: Pixels  # one RGB value for each cell
    busy: Cells  # where something keeps moving, such as a speaker

    @property
    def is_footage(self) -> bool:
        """Whether the picture is mostly in motion, as opposed to a slide."""
        return bool(self.busy.mean() > _MOVING_SHARE)

    @cached_property
    def is_blank(self) -> bool:
        low, high = np.percentile(self.grey[::2, ::2], (0.02, 99.98))
        return bool(high - low < _DIFFERENT)

    @cached_property
    def palette(self) -> NDArray[np.float32]:
        """A soft histogram of colour, which a change of pose leaves much as it was."""
        levels = self.colours.reshape(-1, 3).astype(np.float32) / 255 * 4
        weights = np.maximum(0, 1 - np.abs(levels[:, :, None] - np.arange(5, dtype=np.float32)))
        pairs = (weights[:, 0, :, None] * weights[:, 1, None, :]).reshape(len(levels), -1)
        return np.asarray(pairs.T @ weights[:, 2] / len(levels), np.float32)


def changed_cells(one: Pixels, other: Pixels) -> Cells:
    changed = _changed_pixels(one, other)
    if not changed.any():
        return np.zeros((one.shape[0] // CELL, one.shape[1] // CELL), bool)
    rows = changed.view(np.uint8).reshape(-1, CELL, one.shape[1]).sum(axis=1, dtype=np.uint8)
    return np.asarray(rows.reshape(len(rows), -1, CELL).sum(axis=2) >= _PIXELS_PER_CELL)


def grown(cells: Cells, steps: int = 1) -> Cells:
    for _ in range(steps):
        padded = np.pad(cells, 1)
        rows = padded[:-2] | padded[1:-1] | padded[2:]
        cells = rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]
    return cells


def differ(one: FrameSignature, other: FrameSignature) -> bool:
    if one.is_blank or other.is_blank:
        return one.is_blank != other.is_blank
    if one.is_footage or other.is_footage:
        return _other_scene(one, other)
    busy = one.busy | other.busy
    cells = _without_noise(one.grey, other.grey, changed_cells(one.grey, other.grey) & ~busy)
    if not cells.any() or _is_pointer(one.grey, other.grey, cells):
        return False
    if _is_lettering(one.grey, other.grey, cells & ~grown(busy, 2)):
        return True
    # Not text. With nothing moving it is another picture, and otherwise perhaps only a gesture.
    return _other_scene(one, other) or (not busy.any() and _is_replaced(one, other, cells))


def builds_on(earlier: FrameSignature, later: FrameSignature) -> bool:
    """Whether `later` is `earlier` with something added, as when a list appears line by line."""
    if earlier.is_footage or later.is_footage:
        return False
    cells = changed_cells(earlier.grey, later.grey) & ~(earlier.busy | later.busy)
    if not 2 * _POINTER_CELLS < cells.sum() < cells.size / 2:
        return False
    before, after = _by_cell(earlier.grey)[cells], _by_cell(later.grey)[cells]
    background = int(np.median(before))
    was_ink = np.abs(before[_changed_pixels(before, after)].astype(int) - background) > _DIFFERENT
    return bool(was_ink.mean() < 0.02) and bool((_flat_share(after) < 1).mean() > 0.3)


def _changed_pixels(one: Pixels, other: Pixels) -> Cells:
    return np.asarray(np.maximum(one, other) - np.minimum(one, other) > _DIFFERENT)


def _without_noise(one: Pixels, other: Pixels, cells: Cells) -> Cells:
    """An encoder that sharpens a picture moves its edges by a small share of their contrast."""
    if cells.any():
        before, after = _by_cell(one)[cells].astype(np.int16), _by_cell(other)[cells]
        contrast = np.maximum(np.ptp(before, axis=1), np.ptp(after, axis=1))
        cells[cells] = np.abs(before - after).max(axis=1) > 0.35 * contrast
    return cells


def _by_cell(grey: Pixels) -> Pixels:
    rows, columns = grey.shape[0] // CELL, grey.shape[1] // CELL
    return grey.reshape(rows, CELL, columns, CELL).swapaxes(1, 2).reshape(rows, columns, -1)


def _flat_share(cells: Pixels) -> NDArray[np.float64]:
    """For each cell, how much of it is plain background, be that its lightest or darkest tone."""
    lightest, darkest = cells.max(axis=1, keepdims=True), cells.min(axis=1, keepdims=True)
    near = np.maximum(14, (lightest - darkest) // 6)  # compression rings around sharp edges
    light, dark = (lightest - cells < near).mean(axis=1), (cells - darkest < near).mean(axis=1)
    return np.asarray(np.maximum(light, dark))


def _is_lettering(one: Pixels, other: Pixels, cells: Cells) -> bool:
    """Sharp marks on a plain ground, in both pictures."""
    if not cells.any():
        return False
    before, after = _by_cell(one)[cells], _by_cell(other)[cells]
    plain = np.minimum(_flat_share(before), _flat_share(after)) > 0.25
    sharp = np.maximum(np.ptp(before, axis=1), np.ptp(after, axis=1)) > 60
    return bool((plain & sharp).mean() > 0.5)


def _is_pointer(one: Pixels, other: Pixels, cells: Cells) -> bool:
    """A small mark that has only moved: where it is in one picture, the other has nothing."""
    if cells.sum() > 2 * _POINTER_CELLS:
        return False
    before, after = _by_cell(one)[cells], _by_cell(other)[cells]
    return bool((np.minimum(np.ptp(before, axis=1), np.ptp(after, axis=1)) < _DIFFERENT).all())


def _distance(one: FrameSignature, other: FrameSignature) -> NDArray[np.float32]:
    return np.asarray(np.abs(one.colours.astype(np.float32) - other.colours).max(axis=2))


def _is_replaced(one: FrameSignature, other: FrameSignature, cells: Cells) -> bool:
    return bool(cells.mean() > 0.02 and _distance(one, other)[cells].mean() > 25)


def _other_scene(one: FrameSignature, other: FrameSignature) -> bool:
    palette = float(np.abs(one.palette - other.palette).sum() / 2)
    layout = float(np.median(_distance(one, other)))
    return palette > 0.25 or layout > 30 or (palette > 0.12 and layout > 12)
