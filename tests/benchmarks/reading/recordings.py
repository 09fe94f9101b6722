"""Long recordings: what captions save, and memory as the length grows."""

import os
import subprocess
import time
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import psutil

from tests.benchmarks.bench import MODELS, show, timed
from tests.benchmarks.reading.speech import joined_ljspeech
from tests.support import files, isolation, videos
from tests.support.rig import COMMAND, section

TALK_MINUTES = 10
SLIDE_SECONDS = 40


def captioned_talk(bench):
    """Real speech under 720p slides, with the speaker inset, and the same file with no captions."""
    sound, text = joined_ljspeech(bench)
    seconds, words = TALK_MINUTES * 60, text.split()
    pace = len(sound) / files.RATE / len(words)
    said = np.resize(words, int(seconds / pace))
    cues = [
        (at * pace, (at + 8) * pace, " ".join(said[at : at + 8])) for at in range(0, len(said), 8)
    ]
    slides = [slide.drawn((1280, 720)) for slide in videos.deck(seconds // SLIDE_SECONDS)]
    pictures = videos.with_inset(
        videos.shown(slides, [SLIDE_SECONDS] * len(slides), 25),
        videos.talking(seconds, (320, 180), 25),
    )
    file = bench.scratch / "Talk.mp4"
    files.media(file, np.resize(sound, seconds * files.RATE), pictures, rate=25)
    return file, videos.vtt(cues)


def added(bench, file, read_screen):
    rig = bench.rig()
    with patch.dict(os.environ, VAULTAGENT_READ_SCREEN=str(read_screen)):
        seconds, _ = timed(rig.command, "add", file)
    assert section(rig.only_note, "transcript")
    return seconds, f"{len(list(rig.root.rglob('*.jpg')))} frames"


def peak_megabytes(bench, file):
    """Of the command and its children together."""
    rig = bench.rig()
    line = [COMMAND, "add", "--vault", rig.root, file]
    peak = 0
    with psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
    assert section(rig.only_note, "transcript")
    return peak / 1e6


def run(bench):
    file, captions = captioned_talk(bench)
    with patch.dict(os.environ, VAULTAGENT_WHISPER_MODEL=str(bench.whisper())):
        whisper, _ = added(bench, file, read_screen=False)
        show(f"{TALK_MINUTES}-minute talk, by Whisper {bench.whisper_name}", f"{whisper:.1f} s")
        file.with_suffix(".vtt").write_text(captions)
        for read_screen, label in ((False, "captioned"), (True, "captioned, with OCR")):
            seconds, frames = added(bench, file, read_screen)
            show(f"  {label}", f"{seconds:.1f} s", f"{seconds / whisper:.3f} of that, {frames}")
    # The smallest model hides the least of any growth.
    tiny = isolation.download_whisper("tiny", MODELS)
    sound, _ = joined_ljspeech(bench)
    peaks = []
    for minutes in (6, 60):
        file = files.media(bench.scratch / "long.flac", np.resize(sound, minutes * 60 * files.RATE))
        with patch.dict(os.environ, VAULTAGENT_WHISPER_MODEL=str(tiny)):
            peaks.append(peak_megabytes(bench, file))
        show(
            f"peak memory, {minutes} minutes, tiny",
            f"{peaks[-1]:.0f} MB",
            f"{peaks[-1] / peaks[0]:.2f}x",
        )
