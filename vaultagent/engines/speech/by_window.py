"""A file's speech, window by window. For child processes only."""

from collections.abc import Iterator
from dataclasses import astuple
from itertools import islice
from pathlib import Path
from typing import Protocol

import av

from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.core.progress import Progress, Report
from vaultagent.engines.container import length_of, open_media, sound_streams
from vaultagent.engines.languages import language_code
from vaultagent.engines.speech import audio, tracks, voice_activity
from vaultagent.engines.speech.remote import RemoteTranscriber
from vaultagent.engines.speech.types import Cue, SpeechConfig, Transcript
from vaultagent.engines.speech.voice_activity import SpeechSpan
from vaultagent.engines.speech.whisper import LocalWhisper

MOST_TRACKS = 8

_SAMPLE_SECONDS = 45
_SAMPLES = 8


class Transcriber(Protocol):
    language: str  # of the speech that it heard last

    def transcribe(self, spans: list[SpeechSpan]) -> Iterator[Cue]: ...

    def identify(self, span: SpeechSpan) -> str: ...


def transcribe(report: Report, file: Path, config: SpeechConfig, work: Path) -> Transcript:
    """What all the sound tracks say. A dub is left out, as it would pass for what was said."""
    with open_media(file) as container:
        labels = [_label(stream) for stream in sound_streams(container)]
    listener = _Listener(report, file, config, work, min(len(labels), MOST_TRACKS))
    cues: list[Cue] = []
    spoken, unheard = "", 0
    for track, (language, is_dub) in enumerate(labels):
        is_dub |= bool(spoken and language and language != spoken)
        if track >= MOST_TRACKS or (cues and is_dub):
            unheard += 1
        elif heard := listener.hear(track):
            spoken = spoken if cues else language
            cues = tracks.joined(cues, heard)
    return Transcript(tuple(cues), unheard)


def spoken_language(report: Report, file: Path, config: SpeechConfig) -> str:
    for track in range(MOST_TRACKS):
        for window, _ in islice(_windows(file, track, _SAMPLE_SECONDS), _SAMPLES):
            if found := voice_activity.speech_spans(window):
                longest = max(found, key=lambda one: one.seconds)
                return _transcriber(report, config).identify(longest)
    return ""


class _Listener:
    """Hears one file's tracks in turn, and keeps each finished window in `work`."""

    def __init__(
        self, report: Report, file: Path, config: SpeechConfig, work: Path, count: int
    ) -> None:
        self._report = report
        self._file = file
        self._work = work
        self._count = count
        self._model = config.endpoint.model if config.endpoint else config.model
        self._transcriber = _transcriber(report, config)
        self._earlier: list[tracks.Loudness] = []

    def hear(self, track: int) -> list[Cue]:
        cues: list[Cue] = []
        loudness = tracks.Loudness()
        self._transcriber.language = ""
        for window, length in _windows(self._file, track, audio.WINDOW_SECONDS):
            if self._count > 1:
                loudness.add(window)
            name = digest(self._model, str(track), str(window.start), str(window.end))
            kept = self._work / f"heard-{name}.json"
            if not (finished := load_json(kept)):
                self._tell(track, window.start, length)
                heard = []
                for cue in self._transcriber.transcribe(self._new_speech(window, loudness)):
                    heard.append(astuple(cue))
                    self._tell(track, cue.end, length)
                finished = {"language": self._transcriber.language, "cues": heard}
                save_json(kept, finished)
            self._transcriber.language = finished["language"]
            cues += [Cue(*cue) for cue in finished["cues"]]
        self._earlier.append(loudness)
        return cues

    def _new_speech(self, window: audio.Window, loudness: tracks.Loudness) -> list[SpeechSpan]:
        spans = voice_activity.speech_spans(window)
        return [
            one for one in spans if not any(loudness.repeats(other, one) for other in self._earlier)
        ]

    def _tell(self, track: int, time: float, length: float) -> None:
        fraction = (track + min(1, time / length)) / self._count if length else None
        self._report(Progress("listening", fraction))


def _windows(file: Path, track: int, seconds: int) -> Iterator[tuple[audio.Window, float]]:
    """A track's windows, each with the recording's length. Empty if there is no such track."""
    with open_media(file) as container:
        for stream in sound_streams(container)[track : track + 1]:
            for window in audio.windows(container, stream, seconds):
                yield window, length_of(container)


def _label(stream: av.AudioStream) -> tuple[str, bool]:
    """The language that a track claims, and whether it calls itself a dub."""
    return language_code(stream.language or ""), bool(
        stream.disposition & av.stream.Disposition.dub
    )


def _transcriber(report: Report, config: SpeechConfig) -> Transcriber:
    return RemoteTranscriber(config.endpoint) if config.endpoint else LocalWhisper(report, config)
