"""A file's speech, window by window. For child processes only."""

from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Protocol

from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.core.progress import Progress, Report
from vaultagent.engines.container import length_of, open_media, sound_stream
from vaultagent.engines.speech import audio, voice_activity
from vaultagent.engines.speech.remote import RemoteTranscriber
from vaultagent.engines.speech.types import Cue, SpeechConfig, Transcript
from vaultagent.engines.speech.voice_activity import SpeechSpan
from vaultagent.engines.speech.whisper import LocalWhisper

_SAMPLE_SECONDS = 45
_SAMPLES = 8


class Transcriber(Protocol):
    language: str  # found in the first speech that it hears

    def transcribe(self, spans: list[SpeechSpan]) -> Iterator[Cue]: ...

    def identify(self, span: SpeechSpan) -> str: ...


def transcribe(report: Report, file: Path, config: SpeechConfig, work: Path) -> Transcript:
    transcriber = _transcriber(report, config)
    model = config.endpoint.model if config.endpoint else config.model
    cues: list[Cue] = []
    with open_media(file) as container:
        stream = sound_stream(container)
        length = length_of(container)
        for window in audio.windows(container, stream, audio.WINDOW_SECONDS) if stream else ():
            kept = work / f"heard-{digest(model, str(window.start), str(window.end))}.json"
            if finished := load_json(kept):
                transcriber.language = finished["language"]
                cues += [Cue(*cue) for cue in finished["cues"]]
                continue
            report(Progress("listening", min(1, window.start / length) if length else None))
            heard = []
            for cue in transcriber.transcribe(voice_activity.speech_spans(window)):
                heard.append(cue)
                report(Progress("listening", min(1, cue.end / length) if length else None))
            save_json(
                kept, {"language": transcriber.language, "cues": [astuple(cue) for cue in heard]}
            )
            cues += heard
    return Transcript(tuple(cues), transcriber.language)


def spoken_language(report: Report, file: Path, config: SpeechConfig) -> str:
    with open_media(file) as container:
        stream = sound_stream(container)
        windows = audio.windows(container, stream, _SAMPLE_SECONDS) if stream else ()
        for _, window in zip(range(_SAMPLES), windows, strict=False):
            if found := voice_activity.speech_spans(window):
                return _transcriber(report, config).identify(
                    max(found, key=lambda one: one.seconds)
                )
    return ""


def _transcriber(report: Report, config: SpeechConfig) -> Transcriber:
    return RemoteTranscriber(config.endpoint) if config.endpoint else LocalWhisper(report, config)
