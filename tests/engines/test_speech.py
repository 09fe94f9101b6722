import numpy as np
import pytest

from tests.support import files
from vaultagent.core.errors import Cancelled, NeedsOwner
from vaultagent.engines.container import open_media, sound_stream
from vaultagent.engines.speech import audio, by_window, whisper_model
from vaultagent.engines.speech.types import SpeechConfig
from vaultagent.engines.speech.voice_activity import SpeechSpan


def hear(file, model, report=lambda _: None):
    return by_window.transcribe(
        report, file, SpeechConfig(str(model), file.parent), file.parent / "work"
    )


def said(transcript):
    return " ".join(cue.text for cue in transcript.cues).lower()


@pytest.mark.parametrize("loudness", [1, 0.004])
def test_speech_is_heard_with_its_time(tmp_path, tiny_whisper, loudness):
    sound = np.concatenate([np.zeros(8 * files.RATE), files.speech() * loudness])
    heard = hear(files.media(tmp_path / "a.wav", sound), tiny_whisper)
    assert "five minutes a week" in said(heard).replace("5", "five")
    assert 7.5 < heard.cues[0].start < 9.5


@pytest.mark.parametrize(
    "sound",
    [
        np.zeros(20 * files.RATE),
        files.chord(20),
        np.random.default_rng(1).normal(0, 0.002, 320_000),
    ],
    ids=["silence", "chord", "hiss"],
)
def test_nothing_is_invented(tmp_path, tiny_whisper, sound):
    assert hear(files.media(tmp_path / "a.wav", sound), tiny_whisper).cues == ()


def test_windows_cover_everything_and_end_in_a_pause(tmp_path):
    sound = files.chord(30)
    sound[15 * files.RATE : 16 * files.RATE] = 0
    with open_media(files.media(tmp_path / "a.wav", sound)) as media:
        first, second = audio.windows(media, sound_stream(media), 20)
    assert 15 < first.end == second.start < 16
    assert second.end == pytest.approx(30)


def test_an_interrupted_transcription_resumes_after_its_last_window(
    tmp_path, tiny_whisper, monkeypatch
):
    monkeypatch.setattr(audio, "WINDOW_SECONDS", 30)
    file = files.media(tmp_path / "a.wav", files.speech(52))

    def interrupt(progress):
        if list(tmp_path.glob("work/*.json")):
            raise Cancelled

    with pytest.raises(Cancelled):
        hear(file, tiny_whisper, interrupt)
    again = []
    heard = said(hear(file, tiny_whisper, again.append))
    assert (heard.count("balcony"), heard.count("forest")) == (1, 1)
    assert min(progress.fraction for progress in again if progress.fraction) > 0.25


def test_a_playlist_dressed_as_a_video_fetches_nothing(tmp_path, site):
    file = tmp_path / "a.mp4"
    file.write_text(
        f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{site.base}/a.ts\n#EXT-X-ENDLIST"
    )
    with pytest.raises(NeedsOwner, match="damaged"), open_media(file):
        pass
    assert not site.requests


def test_a_size_name_tries_the_ready_made_build_and_then_the_publishers_weights():
    assert whisper_model.repositories("small") == [
        "Systran/faster-whisper-small",
        "openai/whisper-small",
    ]
    assert whisper_model.repositories("someone/fine-tune") == ["someone/fine-tune"]


def test_a_downloaded_model_needs_no_network_again(tiny_whisper):
    assert whisper_model.prepare(lambda _: None, "tiny", tiny_whisper.parent) == tiny_whisper


def test_a_wrong_model_names_the_setting(tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/model.safetensors").write_text("not weights")
    for name in ("smal", tmp_path, tmp_path / "broken", tmp_path / "absent"):
        with pytest.raises(NeedsOwner, match="whisper_model"):
            whisper_model.prepare(lambda _: None, str(name), tmp_path / "models")


def test_the_rest_of_a_stretch_keeps_its_place_in_the_recording():
    stretch = SpeechSpan(np.zeros(10 * audio.RATE, np.float32), ((1, 5), (20, 26)))
    rest = stretch.part(6, 10)
    assert (rest.seconds, rest.pieces) == (4, ((22, 26),))
    assert stretch.part(3, 10).pieces == ((4, 5), (20, 26))
