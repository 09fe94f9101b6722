"""What is passed to and from the child process that transcribes."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Transcript:
    cues: tuple[Cue, ...] = ()
    unheard_tracks: int = 0  # dubs, and any past the limit


@dataclass(frozen=True)
class Endpoint:
    """A server that speaks OpenAI's transcription API."""

    url: str
    model: str
    key: str = field(default="", repr=False)


@dataclass(frozen=True)
class SpeechConfig:
    """What turns sound into words: the endpoint if there is one, else the local model."""

    model: str
    models_folder: Path
    endpoint: Endpoint | None = None
    gpu: bool = True
