"""Links read by yt-dlp's own extractors, format selection and downloaders, on loopback."""

import av
import pytest
import yt_dlp

from tests.support import files
from tests.support.extractors.yt_dlp_plugins.extractor import loopback
from tests.support.video_sites import (
    DUB,
    OWN,
    SECONDS,
    TikTok,
    YouTube,
    clip,
    height_of,
    pitch_of,
    playlist,
    segment,
)
from vaultagent.core.errors import Failure, NeedsOwner, TryLater
from vaultagent.sources.media import ytdlp
from vaultagent.sources.media.recording import Cookies, ReadOptions
from vaultagent.web.socks_proxy import open_proxy

UPGRADE = "vaultagent upgrade-ytdlp"
ENGLISH = ("en-US", "English (US) original", False)
ARABIC = ("ar", "Arabic", True)


@pytest.fixture
def download(tmp_path, monkeypatch):
    """In this process, which is quicker than a child and so cannot be confined like one."""

    class WithStandIns(yt_dlp.YoutubeDL):
        def add_default_info_extractors(self):
            self.add_info_extractor(loopback.YoutubeIE())
            self.add_info_extractor(loopback.TikTokIE())
            self.add_info_extractor(yt_dlp.extractor.get_info_extractor("Generic")())

    monkeypatch.setattr(yt_dlp, "YoutubeDL", WithStandIns)
    monkeypatch.setattr(ytdlp, "_confine", lambda port: None)
    with open_proxy(["127.0.0.1"]) as proxy:
        yield lambda url, keep=True: ytdlp.download(
            lambda _: None, url, proxy.port, Cookies(), ReadOptions(keep_video=keep), tmp_path
        )


def said(recording):
    return [track.cues[0].text for track in recording.tracks]


def dubbed(site):
    video = YouTube(site)
    video.sound(DUB, ARABIC, bitrate=64_000)
    video.sound(DUB, ("en", "English descriptive", False))
    video.original = video.sound(OWN, ENGLISH)
    video.sound(DUB, ("es-US", "Spanish (US)", False))
    for language in ("ar", "en", "es"):
        video.captions(language, f"automatic {language}", automatic=True)
    return video


@pytest.mark.parametrize(
    "joined",
    [None, (18, 360, DUB), (18, 360, DUB, ARABIC), (22, 720, DUB), (18, 360, OWN, ENGLISH)],
)
def test_a_dubbed_video_gives_the_original_captions_and_sound(download, site, joined):
    video = dubbed(site)
    if joined:
        video.picture(*joined)
    recording = download(video.link())
    assert (recording.spoken, said(recording)) == ("en", ["automatic en"])
    kept = recording.about.original
    assert (pitch_of(recording.sound), pitch_of(kept), height_of(kept)) == (OWN, OWN, 720)


def test_a_dub_never_stands_in_for_an_original_that_cannot_be_had(download, site):
    video = dubbed(site)
    site.serve(video.original, "", status=403)
    with pytest.raises(TryLater, match=f"403.*{UPGRADE}"):
        download(video.link())


def test_an_original_without_captions_is_left_to_whisper(download, site):
    video = YouTube(site)
    video.sound(OWN, ("es-419", "Spanish original", False))
    video.sound(DUB, ("en-US", "English (US)", True))
    video.captions("en", "the dub", automatic=True)
    video.captions("de", "a translation")
    recording = download(video.link(), keep=False)
    assert (recording.spoken, said(recording), pitch_of(recording.sound)) == ("es", [], OWN)


@pytest.mark.parametrize(
    ("manual", "automatic", "chosen"),
    [
        (["en", "pt", "pt-BR", "pt-PT"], ["pt"], "manual pt-PT"),
        (["pt-BR", "pt"], [], "manual pt"),
        (["en", "pt-BR"], ["pt"], "automatic pt"),
        (["pt-AO"], ["pt"], "manual pt-AO"),
        ([], ["pt-BR", "pt-PT"], "automatic pt-PT"),
        ([], ["pt-BR"], None),
    ],
)
def test_a_dub_in_another_region_of_the_language_is_still_a_dub(
    download, site, manual, automatic, chosen
):
    video = YouTube(site)
    video.sound(DUB, ("pt-BR", "Portuguese (BR)", True))
    video.sound(OWN, ("pt-PT", "Portuguese (PT) original", False))
    for language in manual:
        video.captions(language, f"manual {language}")
    for language in automatic:
        video.captions(language, f"automatic {language}", automatic=True)
    recording = download(video.link())
    assert (said(recording), pitch_of(recording.sound)) == ([chosen] if chosen else [], OWN)


def test_with_no_sound_marked_as_original_the_first_captions_are_not_believed(download, site):
    video = YouTube(site)
    video.sound(OWN)
    for language in ("ar", "en"):
        video.captions(language, language, automatic=True)
    recording = download(video.link(), keep=False)
    assert (recording.spoken, said(recording), pitch_of(recording.sound)) == ("", ["ar", "en"], OWN)


def test_sound_is_not_fetched_when_the_captions_will_do(download, site):
    video = YouTube(site)
    sound = video.sound(OWN)
    video.captions("es", "hola", automatic=True)
    recording = download(video.link(), keep=False)
    assert (recording.spoken, said(recording), sound in site.requests) == ("es", ["hola"], False)


@pytest.mark.parametrize("best", [{"admits_silence": True}, {}, {"gone": True}])
def test_a_tiktok_gives_its_own_sound(download, site, best):
    post = TikTok(site)
    post.gear("bytevc1", 720, **best)
    post.gear("bytevc1", 1080, **best)
    post.gear("h264", 540, OWN)
    recording = download(post.link())
    assert (pitch_of(recording.sound), pitch_of(recording.about.original)) == (OWN, OWN)
    assert not any("music" in path for path in site.requests)


@pytest.mark.parametrize("admits_silence", [True, False])
def test_a_silent_tiktok_is_not_given_the_backing_music(download, site, admits_silence):
    post = TikTok(site)
    post.gear("bytevc1", 720, admits_silence=admits_silence)
    recording = download(post.link())
    assert (recording.sound, height_of(recording.picture)) == (None, 720)


def test_a_tiktok_whose_sound_cannot_be_had_is_not_taken_for_silent(download, site):
    post = TikTok(site)
    post.gear("bytevc1", 720)
    post.gear("h264", 540, OWN, gone=True)
    with pytest.raises(Failure, match=f"404.*{UPGRADE}"):
        download(post.link())


def test_a_tiktok_slideshow_is_a_photo_post_by_any_link(download, site):
    with pytest.raises(NeedsOwner, match="photo post"):
        download(TikTok(site).link())


@pytest.mark.parametrize(
    ("reason", "more", "wait"),
    [
        ("Video unavailable", "This content isn't available, try again later.", 3600),
        ("Video unavailable", "This content isn’t available, try again later.", 3600),
        ("We're processing this video. Check back later.", "", 1800),
        ("This live event has ended.", "", 1800),
        ("The page needs to be reloaded.", "", 300),
        ("This live event will begin in 3 days.", "", 3 * 86400),
        ("Premieres in 5 hours", "", 5 * 3600),
        ("This live event will begin in a few moments.", "", 3600),
    ],
)
def test_what_passes_on_youtube_is_waited_for(download, site, reason, more, wait):
    with pytest.raises(TryLater) as caught:
        download(YouTube(site).refusal(reason, more))
    assert (caught.value.wait, "-t sleep" in str(caught.value)) == (wait, False)


def test_a_captcha_a_block_and_too_many_requests_are_waited_out(download, site):
    def wait_for(url):
        with pytest.raises(TryLater) as caught:
            download(url)
        return caught.value.wait

    url = YouTube(site).refusal("Video unavailable", playerCaptchaViewModel={"id": 1})
    assert wait_for(url) == wait_for(TikTok(site).link(status=10204)) == 3600
    assert wait_for(TikTok(site).page("")) == 300
    site.serve("/youtube/abcdefghijk/player", "", status=429)
    assert wait_for(url) == 3600
    site.serve("/youtube/abcdefghijk/player", "", status=429, headers={"Retry-After": 90})
    assert wait_for(url) == 90


@pytest.mark.parametrize(
    ("reason", "names_upgrade"),
    [
        ("This video has been removed by the uploader", True),
        ("The following content is not available on this app.", True),
        ("Sign in to confirm you’re not a bot", True),
        ("Private video. Sign in if you've been granted access to this video", False),
    ],
)
def test_what_does_not_pass_needs_the_owner(download, site, reason, names_upgrade):
    with pytest.raises(NeedsOwner) as caught:
        download(YouTube(site).refusal(reason))
    for language in ("en", "es"):
        assert (UPGRADE in caught.value.message.render(language)) == names_upgrade


def test_an_answer_that_the_extractor_cannot_read_names_the_upgrade(download, site):
    url = YouTube(site).link()
    for body, status in (("7", 200), ("{}", 200), ("<html>", 200), ("", 400), ("", 403)):
        site.serve("/youtube/abcdefghijk/player", body, status=status)
        with pytest.raises(Failure, match=UPGRADE):
            download(url)


def check_kept(file, seconds):
    with av.open(str(file)) as kept:
        assert (file.suffix, "mp4" in kept.format.name) == (".mp4", True)
        assert kept.duration / av.time_base == pytest.approx(seconds, abs=0.5)
        times = [frame.time for frame in kept.decode(video=0)]
        assert kept.streams.audio[0].start_time * kept.streams.audio[0].time_base < 0.3
    assert (len(times), times == sorted(times), times[0] < 0.3) == (5 * seconds, True, True)
    assert len(files.sound_of(str(file))) / files.RATE == pytest.approx(seconds, abs=0.5)
    assert pitch_of(file) == pytest.approx(OWN, abs=10)


@pytest.mark.parametrize("second_start", [10 + SECONDS, 1, 500])
def test_a_kept_hls_stream_is_an_mp4_that_starts_at_zero(download, site, second_start):
    pieces = [segment(OWN, 48, start) for start in (10, second_start)]
    between = "" if second_start == 10 + SECONDS else "#EXT-X-DISCONTINUITY\n"
    check_kept(download(playlist(site, "talk", pieces, between)).about.original, 2 * SECONDS)


@pytest.mark.parametrize("packed", [False, True])
def test_a_kept_hls_stream_has_the_original_sound_that_was_served_apart(download, site, packed):
    own = playlist(site, "own", [clip(".aac", OWN) if packed else segment(OWN, start=10)])
    dub = playlist(site, "dub", [segment(DUB, start=10)])
    master = f"""#EXTM3U
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",LANGUAGE="en",NAME="English - original",URI="{own}"
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",LANGUAGE="es",NAME="Spanish - dubbed",DEFAULT=YES,URI="{dub}"
#EXT-X-STREAM-INF:BANDWIDTH=9000,CODECS="avc1.4d401f,mp4a.40.2",RESOLUTION=64x48,AUDIO="a"
{playlist(site, "pictures", [segment(height=48, start=10)])}
"""
    url = site.serve("/master.m3u8", master, "application/vnd.apple.mpegurl")
    check_kept(download(url).about.original, SECONDS)


def test_a_kept_file_is_remuxed_only_if_its_name_is_wrong(download, site):
    honest = clip(".mp4", OWN, 48)
    assert download(site.serve("/a.mp4", honest, "video/mp4")).about.original.read_bytes() == honest


def test_a_direct_link_with_the_wrong_name_is_remuxed_too(download, site):
    url = site.serve("/a.mp4", segment(OWN, 48, 10), "video/mp4")
    check_kept(download(url).about.original, SECONDS)


@pytest.mark.parametrize("status", [403, 429, 503])
def test_a_refused_piece_of_a_stream_is_tried_later(download, site, status):
    url = playlist(site, "talk", [segment(OWN, 48), b""])
    site.serve("/talk/1.ts", "", status=status)
    with pytest.raises(TryLater) as caught:
        download(url)
    assert caught.value.wait == {403: 300, 429: 3600, 503: 0}[status]
