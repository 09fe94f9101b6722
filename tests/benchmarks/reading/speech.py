"""Word error rate and time of saved transcripts, beside faster-whisper's defaults."""

import os
import re
import shutil
from unittest.mock import patch

import numpy as np
from faster_whisper import WhisperModel

from tests.benchmarks.bench import show, timed
from tests.support import files
from tests.support.rig import section
from vaultagent.library.recordings import transcript


def words(text):
    return re.findall(r"\w+", re.sub("['’]", "", text.lower()))


def edits(heard, truth):
    row = list(range(len(truth) + 1))
    for at, word in enumerate(heard, 1):
        previous, row = row, [at]
        for place, wanted in enumerate(truth):
            row.append(
                min(previous[place] + (word != wanted), previous[place + 1] + 1, row[-1] + 1)
            )
    return row[-1]


def error_rate(heard, clips):
    wrong = sum(edits(words(heard.get(file.name, "")), words(text)) for file, text in clips.items())
    return 100 * wrong / sum(len(words(text)) for text in clips.values())


def joined_ljspeech(bench):
    folder = bench.data / "speech/ljspeech"
    rows = [line.split("\t") for line in (folder / "transcripts.tsv").read_text().splitlines()]
    sound = np.concatenate([files.sound_of(file) for file in sorted(folder.glob("*.flac"))])
    return sound, " ".join(row[-1] for row in rows if row[0].startswith("LJ"))


def joined(clips):
    sounds = [files.sound_of(clip) for clip in clips]
    return np.concatenate([0.8 * one / np.abs(one).max() for one in sounds])


def sets(bench):
    for language in ("en", "es"):
        clips = sorted(bench.data.glob(f"speech/fleurs/fleurs-{language}-*.ogg"))
        texts = {clip: clip.with_suffix(".txt").read_text() for clip in clips}
        yield f"FLEURS {language}, {len(clips)} clips", texts
        file = files.media(bench.scratch / f"{language}.wav", joined(clips))
        yield f"FLEURS {language}, joined", {file: " ".join(texts.values())}
    english, spanish = (
        sorted(bench.data.glob(f"speech/fleurs/fleurs-{language}-*.ogg"))[6:]
        for language in ("en", "es")
    )
    clips = [clip for pair in zip(english, spanish, strict=True) for clip in pair]
    file = files.media(bench.scratch / "both.wav", joined(clips))
    text = " ".join(clip.with_suffix(".txt").read_text() for clip in clips)
    yield f"FLEURS, {len(clips)} clips joined, en and es in turn", {file: text}
    sound, text = joined_ljspeech(bench)
    yield "LJ Speech, joined", {files.media(bench.scratch / "lj.wav", sound): text}


def by_agent(bench, model, clips):
    rig = bench.rig()
    for clip in clips:
        shutil.copyfile(clip, rig.root / "Inbox" / clip.name)
    with patch.dict(os.environ, VAULTAGENT_WHISPER_MODEL=str(model)):
        rig.command("run", "--once")
    return {
        note.get("source").strip("[]").rpartition("/")[2]: " ".join(
            paragraph.text for paragraph in transcript.read(section(note, "transcript"))
        )
        for note in rig.library
    }


def by_defaults(model, clips):
    whisper = WhisperModel(str(model))
    return {clip.name: " ".join(s.text for s in whisper.transcribe(str(clip))[0]) for clip in clips}


def run(bench):
    model = bench.whisper()
    for name, clips in sets(bench):
        time, heard = timed(by_agent, bench, model, clips)
        their_time, theirs = timed(by_defaults, model, clips)
        rates = [f"{error_rate(one, clips):.1f}%" for one in (heard, theirs)]
        show(f"{name}: WER, {bench.whisper_name}", rates[0], f"defaults: {rates[1]}")
        length = sum(len(files.sound_of(clip)) for clip in clips) / files.RATE
        versus = f"defaults: {their_time:.1f} s, {their_time / time:.2f}x"
        show(f"  time for {length:.0f} s of sound", f"{time:.1f} s", versus)
