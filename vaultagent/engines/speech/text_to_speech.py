"""Text to a voice note. The functions here run in a child process."""

import io
import re
import wave
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Report
from vaultagent.core.wording import Language, Message

_PIPER_VOICES = "rhasspy/piper-voices"
_DEFAULTS = {
    "piper": {"en": "en_US-ljspeech-medium", "es": "es_ES-davefx-medium"},
    "edge": {"en": "en-US-EmmaMultilingualNeural", "es": "es-ES-XimenaNeural"},
}
_MODULES = {"piper": "piper", "edge": "edge_tts"}


@dataclass(frozen=True)
class TtsConfig:
    engine: str
    voices: dict[str, str]  # an empty name is the engine's default
    models_folder: Path


def speak(report: Report, text: str, language: Language, config: TtsConfig) -> bytes:
    """The text spoken, as Opus in Ogg, which is what a chat shows as a voice note."""
    if not find_spec(_MODULES[config.engine]):
        raise NeedsOwner(Message("voice.not_installed", extra=config.engine))
    voice = config.voices[language] or _DEFAULTS[config.engine][language]
    if config.engine == "edge":
        import asyncio  # the resident imports this module, and need not hold that

        return _as_opus(asyncio.run(_by_edge(text, voice)))
    return _as_opus(_by_piper(text, piper_model(report, voice, config.models_folder)))


def piper_model(report: Report, voice: str, models: Path) -> Path:
    """A voice's file: the path given, or one of Piper's own voices, which is downloaded once."""
    if (file := Path(voice).expanduser()).is_file():
        return file
    parts = re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", voice)
    if parts is None:
        raise NeedsOwner(Message("voice.unknown", name=voice))
    folder = models / "voices"
    name = f"{parts[2]}/{parts[1]}/{parts[3]}/{parts[4]}/{voice}.onnx"
    if not (folder / f"{name}.json").is_file():  # that file comes last
        from vaultagent.engines.models import hub

        models.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            files = dict.fromkeys([name, f"{name}.json"], 0)
            hub.download(report, _PIPER_VOICES, files, folder, "voice_en, voice_es")
    return folder / name


def _by_piper(text: str, model: Path) -> bytes:
    from piper import PiperVoice

    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        PiperVoice.load(model).synthesize_wav(text, file)
    return sound.getvalue()


async def _by_edge(text: str, voice: str) -> bytes:
    import edge_tts

    try:
        pieces = [piece async for piece in edge_tts.Communicate(text, voice).stream()]
    except Exception as error:  # its own errors and aiohttp's have no common type
        raise NeedsOwner(Message("voice.edge_failed", reason=type(error).__name__)) from error
    return b"".join(piece["data"] for piece in pieces if piece["type"] == "audio")


def _as_opus(sound: bytes) -> bytes:
    import av

    encoded = io.BytesIO()
    with av.open(io.BytesIO(sound), "r") as source, av.open(encoded, "w", "ogg") as target:
        stream = target.add_stream("libopus", 48_000, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.codec_context.bit_rate = 32_000
        for frame in source.decode(audio=0):
            frame.pts = None
            target.mux(stream.encode(frame))
        target.mux(stream.encode())
    return encoded.getvalue()
