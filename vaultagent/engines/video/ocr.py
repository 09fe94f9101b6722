"""Text in pictures, with RapidOCR, whose models come in its own package."""

import importlib
import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from vaultagent.core.progress import Report
from vaultagent.engines.video.types import ScreenLine

if TYPE_CHECKING:
    from PIL.Image import Image

_SURE = 0.8
_MISSING_LIBRARY = re.compile(r"(lib[\w+.-]+): cannot open shared object file")


@dataclass(frozen=True)
class Obstacle:
    """Why RapidOCR does not load."""

    error: str
    library: str  # the system library that is missing, if that is the cause


@dataclass(frozen=True)
class PrintedLine:
    text: str
    corners: tuple[tuple[float, float], ...]  # in pixels, clockwise from the top left
    score: float


def obstacle() -> Obstacle | None:
    """This loads heavy libraries, so only a child may ask."""
    try:
        for module in ("cv2", "onnxruntime", "rapidocr.main"):
            importlib.import_module(module)
    except (ImportError, OSError) as error:
        library = _MISSING_LIBRARY.search(str(error))
        return Obstacle(str(error), library[1] if library else "")
    return None


def try_loading(report: Report) -> Obstacle | None:
    """`obstacle`, for a child that is started only to find that out."""
    return obstacle()


def available() -> bool:
    return obstacle() is None


class PictureReader:
    """Lines are found in a copy `finding_side` pixels long, and then read from the full picture."""

    def __init__(self, finding_side: int) -> None:
        self._finding_side = finding_side

    def read(self, image: "Image") -> list[PrintedLine]:
        found = self._engine(image.convert("RGB"))
        if not getattr(found, "txts", None):
            return []
        return [
            PrintedLine(text, tuple(map(tuple, box.tolist())), score)
            for box, text, score in zip(found.boxes, found.txts, found.scores, strict=True)
        ]

    @cached_property
    def _engine(self) -> Any:
        from rapidocr import RapidOCR

        options = {
            "Global.use_cls": False,
            "Global.log_level": "critical",
            "Det.limit_type": "max",
            "Det.limit_side_len": self._finding_side,
            "Rec.rec_batch_num": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        }
        return RapidOCR(params=options)


class ScreenReader:
    def __init__(self) -> None:
        self._reader = PictureReader(finding_side=576)

    def read(self, image: "Image") -> tuple[ScreenLine, ...]:
        return tuple(
            ScreenLine(
                line.text.strip(" •·▪●-"),
                top=min(y for _, y in line.corners) / image.height,
                height=(line.corners[3][1] - line.corners[0][1]) / image.height,
            )
            for line in self._reader.read(image)
            if line.score >= _SURE and sum(map(str.isalnum, line.text)) > 1
        )
