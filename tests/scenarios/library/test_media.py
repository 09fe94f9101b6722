import re
from fractions import Fraction

import pytest
from PIL import Image

from tests.support import files
from tests.support.canvas import checked_canvas
from tests.support.rig import section
from tests.support.servers.site import PROSE, Site, article

pytestmark = pytest.mark.usefixtures("whisper")


def test_a_page_that_is_mainly_a_video_gives_a_transcript_and_a_canvas(rig, site):
    site.serve("/v.mp4", files.DEMO_VIDEO.read_bytes(), "video/mp4")
    page = article("Balcony talk", '<video controls src="/v.mp4"></video>', prose=PROSE[:1])
    rig.capture(site.serve("/watch", page))
    note = rig.only_note
    assert (note.get("title"), note.get("agent_kind")) == ("Balcony talk", "video")
    paragraphs = section(note, "transcript").split("\n\n")
    assert len(paragraphs) > 1
    assert all(re.fullmatch(r"\[\d\d:\d\d\] .+ \^[a-z0-9-]+", text) for text in paragraphs)
    assert "forest" in paragraphs[-1]
    canvas = checked_canvas(rig.root / "Library/Balcony talk.canvas")
    assert any(section(note, "summary") in node.get("text", "") for node in canvas["nodes"])
    assert len(canvas["edges"]) > 1
    assert not [*rig.root.rglob("*.mp4"), *rig.agent.paths.cache.glob("jobs/*")]


def test_a_direct_audio_link_has_times_that_open_it_and_no_canvas(rig, site, tmp_path):
    sound = files.media(tmp_path / "a.mp3", files.speech(), title="Episode one").read_bytes()
    url = site.serve("/a.mp3", sound, "audio/mpeg")
    rig.capture(url)
    assert (rig.only_note.path, rig.only_note.get("agent_kind")) == (
        "Library/Episode one.md",
        "audio",
    )
    assert section(rig.only_note, "transcript").startswith(f"[00:00]({url}#t=0) ")
    assert not list(rig.root.rglob("*.canvas"))


def test_dropped_recordings_with_speech_without_speech_and_without_sound(rig, tmp_path):
    made = [
        files.media(tmp_path / "Memo.OGG", files.speech()),
        files.media(tmp_path / "Chord.wav", files.chord(20)),
        files.media(tmp_path / "Mute.mp4", pictures=[Image.new("RGB", (64, 64), "red")] * 10),
    ]
    for file in made:
        rig.write(f"Inbox/{file.name}", file.read_bytes())
    rig.once()
    chord, memo, mute = rig.library
    assert "balcony" in section(memo, "transcript")
    assert ("no speech" in chord.body, "## " in chord.body) == (True, False)
    assert "no audio" in mute.body
    checked_canvas(rig.root / "Library/Mute.canvas")
    assert all((rig.root / "Inbox/Processed" / f.name).read_bytes() == f.read_bytes() for f in made)


def test_a_damaged_recording_says_so(rig):
    rig.capture(files.DEMO_VIDEO.read_bytes()[:600], "Cut.mp4")
    assert "damaged" in rig.only_failure


def test_a_recording_past_the_limit_is_refused_before_it_is_decoded(rig, tmp_path):
    frames = [Image.new("RGB", (16, 16))] * 14
    film = files.media(tmp_path / "Long.mkv", pictures=frames, rate=Fraction(1, 3600))
    rig.capture(film.read_bytes(), "Long.mkv")
    assert "limit is 12" in rig.only_failure


@pytest.mark.parametrize("by", ["tag", "redirect", "fragment"])
def test_yt_dlp_obeys_the_address_rule(rig, site, monkeypatch, by):
    monkeypatch.setenv("VAULTAGENT_ALLOW_HOSTS", f"127.0.0.1:{site.port}")
    monkeypatch.setenv("NO_PROXY", "*")
    with Site() as private:
        hidden = private.serve("/v.mp4", files.DEMO_VIDEO.read_bytes(), "video/mp4")
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{hidden}\n#EXT-X-ENDLIST\n"
        source = {
            "tag": hidden,
            "redirect": site.redirect("/v.mp4", hidden),
            "fragment": site.serve("/v.m3u8", playlist, "application/x-mpegurl"),
        }[by]
        rig.capture(
            site.serve("/watch", f'<title>A</title><video controls src="{source}"></video>')
        )
    assert "allow_hosts" in rig.only_failure
    assert not private.requests


def test_a_busy_media_server_is_retried(rig, site):
    site.serve("/v.mp4", "", status=503)
    rig.capture(site.serve("/watch", '<title>A</title><video controls src="/v.mp4"></video>'))
    assert rig.queue[0].get("agent_status") == "waiting"
    assert "503" in rig.queue[0].get("agent_error")


def test_a_short_article_with_a_player_that_has_nothing_is_still_saved(rig, site):
    rig.capture(site.serve("/a", article(extra="<video controls></video>", prose=PROSE[:4])))
    assert rig.only_note.get("agent_kind") == "article"


def test_a_playlist_is_refused_without_asking_the_site(rig):
    rig.capture("https://www.youtube.com/playlist?list=B")
    assert "playlist" in rig.only_failure
