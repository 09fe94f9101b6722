"""Sites cannot be reached from a test, so their answers are given as yt-dlp words them."""

import pytest
from yt_dlp.utils import DownloadError

from vaultagent.core.errors import NeedsOwner, TryLater
from vaultagent.sources.media.ytdlp import describe
from vaultagent.sources.media.ytdlp_errors import check_ready, failure_of
from vaultagent.sources.sites.known import is_media_site, refuse_collections


@pytest.mark.parametrize(
    ("said", "remedy", "reason"),
    [
        ("[youtube] x: Sign in to confirm you’re not a bot. Use --cookies", NeedsOwner, "sign in"),
        ("[youtube] x: Private video", NeedsOwner, "sign in"),
        ("[youtube] x: This live event will begin in 3 hours.", TryLater, "live"),
        ("[youtube] x: Video unavailable", NeedsOwner, "Video unavailable"),
        ("Unsupported URL: https://www.tiktok.com/@a/photo/1", NeedsOwner, "photo post"),
        ("unable to download video data: HTTP Error 429: Too Many Requests", TryLater, "429"),
    ],
)
def test_errors_are_sorted_by_remedy(said, remedy, reason):
    with pytest.raises(remedy, match=reason):
        raise failure_of(DownloadError(f"ERROR: {said}"))


@pytest.mark.parametrize(
    "url",
    [
        "https://www.youtube.com/playlist?list=B",
        "https://www.youtube.com/@someone/videos",
        "https://www.tiktok.com/@someone",
    ],
)
def test_a_playlist_or_channel_is_refused(url):
    with pytest.raises(NeedsOwner, match="playlist or a channel"):
        refuse_collections(url)


@pytest.mark.parametrize(
    "url", ["https://www.youtube.com/watch?v=abcdefghijk&list=B", "https://vm.tiktok.com/abc/"]
)
def test_one_video_goes_straight_to_yt_dlp(url):
    refuse_collections(url)
    assert is_media_site(url)
    assert not is_media_site("https://newsroom.tiktok.com/a-story")


def test_a_live_stream_waits_and_an_endless_video_is_refused():
    with pytest.raises(TryLater, match="live"):
        check_ready({"live_status": "is_live"})
    with pytest.raises(NeedsOwner, match="limit is 12"):
        check_ready({"duration": 13 * 3600})


def test_what_the_site_says_of_a_video_is_kept():
    info = {
        "title": "A talk",
        "channel": "Soil club",
        "upload_date": "20240506",
        "chapters": [{"start_time": 0, "title": "Intro"}],
    }
    found = describe(info)
    assert (found.kind, found.authors, found.published) == ("video", ("Soil club",), "2024-05-06")
    assert found.markers[0].title == "Intro"
