"""Recordings in two languages, with several tracks, or with channels that cancel out."""

from pathlib import Path

import av
import numpy as np
import pytest

from tests.support import files
from tests.support.rig import section
from tests.support.servers.speech_api import KEY, SpeechApi
from vaultagent.engines.container import open_media, sound_stream
from vaultagent.engines.speech import audio, by_window, language_changes, tracks
from vaultagent.engines.speech.remote import RemoteTranscriber
from vaultagent.engines.speech.types import Cue, Endpoint, SpeechConfig
from vaultagent.engines.speech.voice_activity import SpeechSpan
from vaultagent.engines.speech.whisper import LocalWhisper
from vaultagent.text.words import folded_words, language_in

SAMPLES = Path(__file__).parent / "samples"
RATE = files.RATE


@pytest.fixture
def cues_in(tiny_whisper, tmp_path):
    config = SpeechConfig(str(tiny_whisper), tmp_path)
    return lambda file: by_window.transcribe(lambda _: None, file, config, tmp_path / "work").cues


@pytest.fixture
def hear(cues_in):
    return lambda file: " ".join(cue.text for cue in cues_in(file)).lower()


def language_between(cues, start, end):
    """The smallest model misspells these voices, and not the same way on every processor."""
    said = " ".join(cue.text for cue in cues if start <= cue.start < end)
    return language_in(folded_words(said))


def with_tracks(file, *sounds, languages=()):
    """Each sound is mono, or a pair of channels."""
    with av.open(str(file), "w") as container:
        layouts = ["stereo" if isinstance(one, tuple) else "mono" for one in sounds]
        streams = [container.add_stream("flac", RATE, layout=layout) for layout in layouts]
        for stream, language in zip(streams, languages, strict=False):
            stream.metadata["language"] = language
        for stream, sound, layout in zip(streams, sounds, layouts, strict=True):
            pcm = (np.stack(sound, axis=1) if layout == "stereo" else sound) * 32767
            frame = av.AudioFrame.from_ndarray(pcm.astype(np.int16).reshape(1, -1), "s16", layout)
            frame.sample_rate, frame.pts = RATE, 0
            container.mux([*stream.encode(frame), *stream.encode()])
    return file


def apples():
    with av.open(SAMPLES / "audio-tracks.mkv") as media:
        resampler = av.AudioResampler("flt", "mono", RATE)
        parts = [part for frame in media.decode(audio=1) for part in resampler.resample(frame)]
    return np.concatenate([part.to_ndarray()[0] for part in parts])


def test_a_recording_that_turns_to_spanish_is_not_translated(cues_in):
    cues = cues_in(SAMPLES / "mixed-language.ogg")
    assert [language_between(cues, *part) for part in ((0, 23), (28, 45))] == ["en", "es"]


def test_a_change_of_language_inside_thirty_seconds_is_followed_there_and_back(cues_in, tmp_path):
    spanish = files.sound_of(SAMPLES / "mixed-language.ogg")[int(34.6 * RATE) :]
    pause = np.zeros(RATE // 2)
    sound = np.concatenate([files.speech(8), pause, spanish, pause, apples()])
    cues = cues_in(files.media(tmp_path / "a.wav", sound))
    parts = ((0, 8), (8, 17.5), (17.5, 30))
    assert [language_between(cues, *part) for part in parts] == ["en", "es", "en"]


@pytest.mark.parametrize("name", ["stereo-phase.ogg", "audio-tracks.mkv"])
def test_speech_that_a_plain_mix_or_the_first_track_lacks_is_heard(hear, name):
    assert "garden" in hear(SAMPLES / name)


@pytest.mark.parametrize("right", [1, 0, -1, -0.8])
def test_no_phase_between_the_channels_makes_a_sound_much_quieter(tmp_path, right):
    sound = files.chord(10)
    with open_media(with_tracks(tmp_path / "a.mka", (sound, right * sound))) as media:
        (window,) = audio.windows(media, sound_stream(media), 60)
    assert window.samples.std() > 0.7 * sound.std()


def test_two_voices_and_their_mix_are_each_written_once(hear, tmp_path):
    first = np.concatenate([files.speech(8), np.zeros(RATE + len(apples()))])
    second = np.concatenate([np.zeros(9 * RATE), apples()])
    words = hear(with_tracks(tmp_path / "a.mka", second, first, (first + second) / 2))
    assert (words.count("balcony"), words.count("garden")) == (1, 1)
    assert words.index("balcony") < words.index("garden")


def test_a_track_with_the_same_sound_is_not_transcribed_again(hear, tmp_path, monkeypatch):
    given, transcribe = [], LocalWhisper.transcribe

    def counted(self, spans):
        given.append(len(spans))
        return transcribe(self, spans)

    monkeypatch.setattr(LocalWhisper, "transcribe", counted)
    sound = files.speech(8)
    assert "balcony" in hear(with_tracks(tmp_path / "a.mka", sound, (sound / 2, sound / 3)))
    assert given == [1, 0]


def test_a_dub_is_left_out_and_the_note_says_so(rig, whisper):
    file = rig.write("Inbox/Talk.mkv", b"")
    with_tracks(file, files.chord(3), files.speech(8), apples(), languages=["fra", "eng", "spa"])
    rig.once()
    note = rig.only_note
    assert "balcony" in section(note, "transcript") and "garden" not in note.body
    assert "they are dubs or past the eighth: 1" in note.body.partition("## ")[0]


def test_words_are_a_repeat_only_at_the_same_moment():
    earlier = [Cue(0, 4, "Water the beans, please."), Cue(60, 62, "Done.")]
    further = [Cue(0.3, 4, "water the beans please"), Cue(2, 3, "Not yet!"), Cue(30, 31, "Done.")]
    assert [cue.start for cue in tracks.joined(earlier, further)] == [0, 2, 30, 60]


@pytest.mark.parametrize(
    ("odds", "language"),
    [({"gl": 0.7, "es": 0.25}, "es"), ({"cy": 0.3, "es": 0.01}, "es"), ({"en": 0.9}, "en")],
)
def test_only_a_clear_change_of_language_counts(odds, language):
    assert language_changes.following("es", odds) == language


def test_a_short_piece_is_cut_off_at_the_longer_of_its_two_pauses():
    samples = np.ones(9 * RATE, np.float32)
    samples[int(3.8 * RATE) : int(4.2 * RATE)] = 0
    span = SpeechSpan(samples, ((0, 3), (3, 4), (4, 8.5), (8.5, 9)))
    assert language_changes.phrases_of(span) == [(0, 4), (4, 9)]


def test_a_phrase_of_no_clear_language_goes_with_the_one_that_follows():
    span = SpeechSpan(np.ones(12 * RATE, np.float32), ((0, 3), (3, 6), (6, 9), (9, 12)))
    odds = {0: {"en": 0.9}, 3: {"fr": 0.3, "es": 0.2}, 6: {"es": 0.9}, 9: {"en": 0.9}}
    runs = language_changes.runs_of(span, "en", lambda phrase, _: odds[phrase[0]])
    assert runs == [(0, 3), (3, 9), (9, 12)]


def test_a_server_that_takes_one_language_a_request_never_translates():
    def hear(pcm, told):
        """Loud stands for Spanish. The start decides the language, as it does for Whisper."""
        spanish = np.frombuffer(pcm, np.int16)[RATE // 2 :: RATE] > 10_000
        taken = told == "es" if told else spanish[0]
        text = ("hola" if taken else "hello") if (spanish == taken).all() else "translated"
        return text, "spanish" if taken else "english"

    def span(start, *levels):
        pieces = tuple((start + 6 * at, start + 6 * at + 5) for at in range(len(levels)))
        return SpeechSpan(np.repeat(np.float32(levels), 5 * RATE), pieces)

    with SpeechApi() as server:
        server.hear, server.refusals = hear, 1
        transcriber = RemoteTranscriber(Endpoint(server.base, "whisper-1", KEY))
        cues = list(transcriber.transcribe([span(0, 0.1), span(20, 0.1, 0.9), span(40, 0.9)]))
    expected = [(0, "hello"), (20, "hello"), (26, "hola"), (40, "hola")]
    assert [(cue.start, cue.text) for cue in cues] == expected
