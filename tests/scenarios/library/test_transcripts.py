"""Where a transcript comes from, and what is downloaded for it."""

from fractions import Fraction

import av
import numpy as np
import pytest

from tests.support import files, videos
from tests.support.rig import section
from tests.support.servers.site import Reply
from tests.support.servers.speech_api import HEARD, KEY, SpeechApi

pytestmark = pytest.mark.usefixtures("whisper")

CAPTIONED = "These words are from the captions."
CAPTIONS = videos.vtt([(1, 4, CAPTIONED), (6, 9, "So are these.")])
MANIFEST = """<?xml version="1.0"?>
<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" type="static" mediaPresentationDuration="PT10S"><Period>
<AdaptationSet mimeType="video/mp4" codecs="avc1.64001f">
  <Representation id="hd" width="1920" height="1080" bandwidth="900"><BaseURL>hd.mp4</BaseURL>
  </Representation>
  <Representation id="sd" width="960" height="540" bandwidth="300"><BaseURL>sd.mp4</BaseURL>
  </Representation>
</AdaptationSet>
<AdaptationSet mimeType="audio/mp4" codecs="mp4a.40.2" lang="en">
  <Representation id="a" bandwidth="64"><BaseURL>a.m4a</BaseURL></Representation>
</AdaptationSet>
<AdaptationSet mimeType="text/vtt" lang="{language}">
  <Representation id="t" bandwidth="1"><BaseURL>t.vtt</BaseURL></Representation>
</AdaptationSet>
</Period></MPD>"""


@pytest.fixture(autouse=True)
def no_ocr(monkeypatch):
    monkeypatch.setenv("VAULTAGENT_READ_SCREEN", "false")


@pytest.fixture
def streams(site, tmp_path):
    """Pictures, sound and captions served apart, as the large sites do."""
    slides = videos.shown([slide.drawn() for slide in videos.deck(2)], [5, 5])
    site.serve(
        "/sd.mp4", files.media(tmp_path / "v.mp4", pictures=slides).read_bytes(), "video/mp4"
    )
    site.serve("/a.m4a", files.media(tmp_path / "a.m4a", files.speech()).read_bytes(), "audio/mp4")
    site.serve("/t.vtt", CAPTIONS, "text/vtt")
    return lambda language: site.serve(
        "/talk.mpd", MANIFEST.format(language=language), "application/dash+xml"
    )


@pytest.fixture
def speech_api(monkeypatch):
    with SpeechApi() as server:
        monkeypatch.setenv("VAULTAGENT_SPEECH_URL", f"{server.base}/v1")
        monkeypatch.setenv("VAULTAGENT_SPEECH_API_KEY", KEY)
        yield server


def transcript(rig):
    return section(rig.only_note, "transcript")


def test_captions_spare_the_sound_and_the_model(rig, site, streams, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_WHISPER_MODEL", "no such model")
    rig.capture(streams("en"))
    assert CAPTIONED in transcript(rig)
    assert set(site.requests) == {"/talk.mpd", "/t.vtt", "/sd.mp4"}
    assert [file.suffix for file in rig.root.glob("Library/Attachments/**/*.*")] == [".jpg"] * 2


@pytest.mark.parametrize("trouble", ["another language", "refused", "empty"])
def test_captions_that_will_not_do_give_way_to_whisper(rig, site, streams, trouble):
    url = streams("es" if trouble == "another language" else "en")
    if trouble != "another language":
        site.serve("/t.vtt", "WEBVTT\n", "text/vtt", status=429 if trouble == "refused" else 200)
    rig.capture(url)
    assert "balcony" in transcript(rig)


def test_a_video_is_kept_on_request_with_its_sound(rig, streams, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_KEEP_VIDEO", "true")
    rig.capture(streams("en"))
    (kept,) = rig.root.glob("Library/Attachments/*.mp4")
    assert f"{kept.name}|Play the video]]" in rig.only_note.body
    assert len(files.sound_of(kept)) / files.RATE == pytest.approx(10, abs=0.5)
    with av.open(str(kept)) as media:
        assert sum(1 for _ in media.decode(video=0)) == 50


def test_the_sources_own_chapters_are_used(rig, site, tmp_path):
    file = tmp_path / "v.mkv"
    with av.open(str(files.DEMO_VIDEO)) as source, av.open(str(file), "w") as copy:
        streams = [copy.add_stream_from_template(stream) for stream in source.streams]
        copy.set_chapters(
            [
                {"id": end, "start": at, "end": end, "time_base": Fraction(1), "metadata": tags}
                for at, end, tags in ((0, 25, {"title": "Bucket"}), (25, 52, {"title": "Care"}))
            ]
        )
        for packet in source.demux():
            if packet.dts is not None:
                packet.stream = streams[packet.stream.index]
                copy.mux(packet)
    rig.capture(site.serve("/v.mkv", file.read_bytes(), "video/x-matroska"))
    chapters = section(rig.only_note, "chapters").split("\n")
    assert [line for line in chapters if line.startswith("#")] == [
        "### [00:00] Bucket",
        "### [00:25] Care",
    ]


@pytest.mark.parametrize(("language", "expected"), [("eng", CAPTIONED), ("spa", "balcony")])
def test_a_track_inside_the_file_is_used_if_it_is_in_the_spoken_language(
    rig, tmp_path, language, expected
):
    (tmp_path / "t.srt").write_text(f"1\n00:00:01,000 --> 00:00:04,000\n{CAPTIONED}\n")
    sound = files.media(tmp_path / "a.flac", files.speech())
    with av.open(str(tmp_path / "a.mkv"), "w") as joined:
        sources = [av.open(str(file)) for file in (sound, tmp_path / "t.srt")]
        copies = [joined.add_stream_from_template(source.streams[0]) for source in sources]
        copies[1].metadata["language"] = language
        for source, copy in zip(sources, copies, strict=True):
            for packet in (packet for packet in source.demux() if packet.size):
                packet.stream = copy
                joined.mux(packet)
    rig.capture((tmp_path / "a.mkv").read_bytes(), "a.mkv")
    assert expected in transcript(rig)


def test_cookies_are_sent_only_once_they_are_named(rig, site, streams, tmp_path, monkeypatch):
    url, members_only = streams("en"), site.routes["/sd.mp4"]
    site.serve(
        "/sd.mp4",
        lambda asked: (members_only if asked.headers["Cookie"] == "s=1" else Reply(status=403))(
            asked
        ),
    )
    jar = tmp_path / "cookies.txt"
    jar.write_text(stored := "# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t0\ts\t1\n")
    rig.capture(url)
    assert "403" in rig.queue[0].get("agent_error") and not rig.library
    rig.restart()
    monkeypatch.setenv("VAULTAGENT_COOKIES_FILE", str(jar))
    rig.capture(url, "Again.md")
    assert CAPTIONED in transcript(rig)
    assert jar.read_text() == stored


def test_cookies_inside_the_vault_are_refused(rig, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_COOKIES_FILE", str(rig.write("cookies.txt", "")))
    done = rig.command("run", "--once")
    assert (done.returncode, "cookies_file is inside the vault" in done.stderr) == (1, True)


def drop_memo(rig, tmp_path, name="Memo.wav"):
    sound = np.concatenate([np.zeros(20 * files.RATE), files.speech()])
    rig.capture(files.media(tmp_path / "a.wav", sound).read_bytes(), name)


def test_a_speech_server_gets_only_the_speech_and_times_stay_true(rig, tmp_path, speech_api):
    drop_memo(rig, tmp_path)
    assert transcript(rig).startswith((f"[00:19] {HEARD}", f"[00:20] {HEARD}"))
    assert speech_api.seconds == [pytest.approx(10, abs=1.5)]


def test_a_private_recording_never_goes_to_the_speech_server(
    rig, tmp_path, speech_api, monkeypatch
):
    monkeypatch.setenv("VAULTAGENT_PRIVATE_FOLDERS", "Inbox/Mine")
    drop_memo(rig, tmp_path, "Mine/Memo.wav")
    assert "balcony" in transcript(rig)
    assert not speech_api.requests


@pytest.mark.parametrize(
    ("reply", "status"),
    [(Reply(status=503), "waiting"), (Reply(status=401), "failed"), (Reply("<p>Hi"), "failed")],
)
def test_a_speech_servers_trouble_names_the_setting(rig, tmp_path, speech_api, reply, status):
    speech_api.routes["/v1/audio/transcriptions"] = reply
    drop_memo(rig, tmp_path)
    assert rig.queue[0].get("agent_status") == status
    assert "speech_url" in rig.queue[0].get("agent_error")
