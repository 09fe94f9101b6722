"""Speech to timed text. The functions here run in a child process."""

from pathlib import Path

from vaultagent.core.progress import Report
from vaultagent.engines.speech.types import SpeechConfig, Transcript


def transcribe(report: Report, file: Path, config: SpeechConfig, work: Path) -> Transcript:
    """Finished windows are kept in `work`, so an interrupted run resumes after the last one."""
    from vaultagent.engines.speech import by_window

    return by_window.transcribe(report, file, config, work)


def spoken_language(report: Report, file: Path, config: SpeechConfig) -> str:
    """The language of the first speech. Empty if there is none, or if it is not clear."""
    from vaultagent.engines.speech import by_window

    return by_window.spoken_language(report, file, config)


def has_gpu(report: Report) -> bool:
    import ctranslate2

    return bool(ctranslate2.get_cuda_device_count())
