"""Speech to timed text. `transcribe` runs in a child process."""

from dataclasses import dataclass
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
class Listener:
    """What turns sound into words."""

    model: str
    models_folder: Path


def transcribe(report: Report, file: Path, listener: Listener, work: Path) -> Transcript:
    """Finished windows are kept in `work`, so an interrupted run resumes after the last one."""
    from vaultagent.engines import whisper
    from vaultagent.engines.child import yield_to_others

    yield_to_others()
    return whisper.transcribe(report, file, listener, work)
