"""faster-whisper over a file, window by window. For child processes only."""

import os
from collections.abc import Iterator
from dataclasses import astuple
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.vad import get_speech_timestamps

from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Message
from vaultagent.engines import audio, whisper_model
from vaultagent.engines.container import length_of, open_media, sound_stream
from vaultagent.engines.speech import Cue, Listener, Transcript

_LOUDEST_GAIN = 100


def transcribe(report: Report, file: Path, listener: Listener, work: Path) -> Transcript:
    ear = _Whisper(report, listener)
    cues: list[Cue] = []
    with open_media(file) as container:
        stream = sound_stream(container)
        length = length_of(container)
        for window in audio.windows(container, stream) if stream else ():
            kept = work / f"heard-{digest(listener.model, str(window.start), str(window.end))}.json"
            if finished := load_json(kept):
                ear.language = finished["language"]
                cues += [Cue(*cue) for cue in finished["cues"]]
                continue
            report(Progress("listening", min(1, window.start / length) if length else None))
            heard = []
            for cue in ear.hear(window):
                heard.append(cue)
                report(Progress("listening", min(1, cue.end / length) if length else None))
            save_json(kept, {"language": ear.language, "cues": [astuple(cue) for cue in heard]})
            cues += heard
    return Transcript(tuple(cues), ear.language or "")


class _Whisper:
    def __init__(self, report: Report, listener: Listener) -> None:
        self.language: str | None = None  # found in the first window with speech
        self._report = report
        self._listener = listener

    def hear(self, window: audio.Window) -> Iterator[Cue]:
        # Voice detection misses very quiet speech.
        peak = float(np.abs(window.samples).max())
        samples = window.samples * min(_LOUDEST_GAIN, 0.9 / peak) if peak else window.samples
        if not get_speech_timestamps(samples):
            return
        segments, info = self._model.transcribe(samples, language=self.language, vad_filter=True)
        self.language = info.language
        for segment in segments:
            if text := segment.text.strip():
                end = min(window.start + float(segment.end), window.end)
                yield Cue(min(window.start + float(segment.start), end), end, text)

    @cached_property
    def _model(self) -> Any:
        name = self._listener.model
        folder = whisper_model.prepare(self._report, name, self._listener.models_folder)
        self._report(Progress("listening", 0))
        try:
            return WhisperModel(
                str(folder), device="cpu", compute_type="int8", cpu_threads=os.cpu_count() or 1
            )
        except (RuntimeError, ValueError) as error:
            raise NeedsOwner(Message("model.unusable", name=folder, reason=error)) from error
