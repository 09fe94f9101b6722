"""Speech to timed text. The functions here run in a child process."""

from dataclasses import dataclass, field
from pathlib import Path

from vaultagent.core.progress import Report


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Transcript:
    cues: tuple[Cue, ...] = ()
    language: str = ""


@dataclass(frozen=True)
class Endpoint:
    """A server that speaks OpenAI's transcription API."""

    url: str
    model: str
    key: str = field(default="", repr=False)


@dataclass(frozen=True)
class Listener:
    """What turns sound into words: the endpoint if there is one, else the local model."""

    model: str
    models_folder: Path
    endpoint: Endpoint | None = None
    gpu: bool = True


def transcribe(report: Report, file: Path, listener: Listener, work: Path) -> Transcript:
    """Finished windows are kept in `work`, so an interrupted run resumes after the last one."""
    from vaultagent.engines import listening

    return listening.transcribe(report, file, listener, work)


def spoken_language(report: Report, file: Path, listener: Listener) -> str:
    """Empty if there is no speech, or if the language is not clear."""
    from vaultagent.engines import listening

    return listening.spoken_language(report, file, listener)


def has_gpu(report: Report) -> bool:
    import ctranslate2

    return bool(ctranslate2.get_cuda_device_count())
