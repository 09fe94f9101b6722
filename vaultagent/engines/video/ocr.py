"""Text on screen, with the optional RapidOCR, whose models come in its own package."""

import importlib.util
from functools import cached_property
from typing import TYPE_CHECKING, Any

from vaultagent.engines.video.types import ScreenLine

if TYPE_CHECKING:
    from PIL.Image import Image

_SURE = 0.8


def available() -> bool:
    return importlib.util.find_spec("rapidocr") is not None


class ScreenReader:
    def read(self, image: "Image") -> tuple[ScreenLine, ...]:
        found = self._engine(image.convert("RGB"))
        if not getattr(found, "txts", None):
            return ()
        return tuple(
            ScreenLine(
                text.strip(" •·▪●-"),
                top=float(box[:, 1].min()) / image.height,
                height=float(box[3, 1] - box[0, 1]) / image.height,
            )
            for box, text, score in zip(found.boxes, found.txts, found.scores, strict=True)
            if score >= _SURE and sum(map(str.isalnum, text)) > 1
        )

    @cached_property
    def _engine(self) -> Any:
        from rapidocr import RapidOCR

        # Lines are found in a small copy, and then read from the full picture.
        options = {
            "Global.use_cls": False,
            "Global.log_level": "critical",
            "Det.limit_type": "max",
            "Det.limit_side_len": 576,
            "Rec.rec_batch_num": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        }
        return RapidOCR(params=options)
