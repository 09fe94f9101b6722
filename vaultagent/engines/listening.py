"""A file's speech, window by window. For child processes only."""

from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Protocol

from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.core.progress import Progress, Report
from vaultagent.engines import audio, voices
from vaultagent.engines.container import length_of, open_media, sound_stream
from vaultagent.engines.speech import Cue, Listener, Transcript
from vaultagent.engines.speech_endpoint import RemoteEar
from vaultagent.engines.voices import Stretch
from vaultagent.engines.whisper import WhisperEar

_SAMPLE_SECONDS = 45
_SAMPLES = 8


class Ear(Protocol):
    language: str  # found in the first speech that it hears

    def hear(self, stretches: list[Stretch]) -> Iterator[Cue]: ...

    def identify(self, stretch: Stretch) -> str: ...


def transcribe(report: Report, file: Path, listener: Listener, work: Path) -> Transcript:
    ear = _ear(report, listener)
    model = listener.endpoint.model if listener.endpoint else listener.model
    cues: list[Cue] = []
    with open_media(file) as container:
        stream = sound_stream(container)
        length = length_of(container)
        for window in audio.windows(container, stream, audio.WINDOW_SECONDS) if stream else ():
            kept = work / f"heard-{digest(model, str(window.start), str(window.end))}.json"
            if finished := load_json(kept):
                ear.language = finished["language"]
                cues += [Cue(*cue) for cue in finished["cues"]]
                continue
            report(Progress("listening", min(1, window.start / length) if length else None))
            heard = []
            for cue in ear.hear(voices.stretches(window)):
                heard.append(cue)
                report(Progress("listening", min(1, cue.end / length) if length else None))
            save_json(kept, {"language": ear.language, "cues": [astuple(cue) for cue in heard]})
            cues += heard
    return Transcript(tuple(cues), ear.language)


def spoken_language(report: Report, file: Path, listener: Listener) -> str:
    with open_media(file) as container:
        stream = sound_stream(container)
        windows = audio.windows(container, stream, _SAMPLE_SECONDS) if stream else ()
        for _, window in zip(range(_SAMPLES), windows, strict=False):
            if found := voices.stretches(window):
                return _ear(report, listener).identify(max(found, key=lambda one: one.seconds))
    return ""


def _ear(report: Report, listener: Listener) -> Ear:
    return RemoteEar(listener.endpoint) if listener.endpoint else WhisperEar(report, listener)
