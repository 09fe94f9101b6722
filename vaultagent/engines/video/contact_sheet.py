"""A video's key frames as one picture. `draw` runs in a child process."""

import io
import math
from collections.abc import Sequence
from pathlib import Path

from vaultagent.core.progress import Report

MOST_FRAMES = 9

_SIDE = 1280  # of the whole, which is the size that chats keep
_GAP = 8


def draw(report: Report, frames: Sequence[tuple[Path, str]]) -> bytes:
    """A JPEG of frames from across the whole video, each with its label in a corner."""
    from PIL import Image, ImageDraw, ImageFont, ImageOps

    with Image.open(frames[0][0]) as first:
        shape = min(2.5, max(0.4, first.width / first.height))
    # Only full rows, so that the picture has no hole.
    count = next(n for n in (MOST_FRAMES, 8, 6, 4, 3, 2, 1) if n <= len(frames))
    short = {9: 3, 8: 2, 6: 2, 4: 2}.get(count, 1)
    columns = short if shape > 1 else count // short
    rows = count // columns
    width = math.floor(min(_SIDE / columns, _SIDE / rows * shape)) - _GAP
    height = round(width / shape)
    size = (columns * (width + _GAP) + _GAP, rows * (height + _GAP) + _GAP)
    sheet = Image.new("RGB", size, "#1e1e1e")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(26)
    for place in range(count):
        file, label = frames[round(place * (len(frames) - 1) / max(1, count - 1))]
        left = _GAP + place % columns * (width + _GAP)
        top = _GAP + place // columns * (height + _GAP)
        with Image.open(file) as frame:
            sheet.paste(ImageOps.pad(frame.convert("RGB"), (width, height)), (left, top))
        corner = (left + width - 10, top + height - 10)
        x0, y0, x1, y1 = pen.textbbox(corner, label, font, "rs")
        pen.rounded_rectangle((x0 - 6, y0 - 6, x1 + 6, y1 + 6), 5, "#1e1e1e")
        pen.text(corner, label, "white", font, "rs")
    jpeg = io.BytesIO()
    sheet.save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()
