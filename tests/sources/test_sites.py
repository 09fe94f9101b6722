"""The table of sites. A new site needs a row of LINKS, and one of PAGES if it has an extractor."""

import json
from pathlib import Path

import pytest

from tests.support.servers.site import PROSE, article
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.sources.document import Document
from vaultagent.sources.format import Origin
from vaultagent.sources.formats.web_page import read_page
from vaultagent.sources.reader import SourceReader
from vaultagent.sources.sites import known
from vaultagent.sources.sites.site import Site
from vaultagent.web.fetch import Fetcher


def thread_in(tree, url):
    posts = [post.text_content() for post in tree.find_class("post")]
    tree.clear()  # the general extractor must still get the whole page
    return Document("article", title="A thread", content="\n\n".join(posts)) if posts else None


FORUM = Site(("forum.example", "127.0.0.1"), extractor=thread_in)
# A link, and whether it goes straight to yt-dlp.
LINKS = [
    ("https://m.youtube.com/watch?v=abcdefghijk", True),
    ("https://music.youtube.com/watch?v=abcdefghijk", True),
    ("https://blog.youtube.com/news", False),
    ("https://youtube.com.example.org/watch?v=abcdefghijk", False),
    ("https://vt.tiktok.com/abc/", True),
    ("https://vimeo.com", True),
    ("https://dai.ly/x1", True),
    ("https://fb.watch/abc/", True),
    ("https://www.facebook.com/watch?v=1", True),
    ("https://www.facebook.com/someone/posts/1", False),
    ("https://www.instagram.com/reel/abc/", True),
    ("https://www.instagram.com/p/abc/", False),
    ("https://www.ted.com/talks/soil", True),
    ("https://ideas.ted.com/talks/soil", False),
    ("https://podcasts.apple.com/es/podcast/id1", True),
    ("https://example.org/", False),
]
# A saved page in samples/, its address, and what is read from it.
PAGES = [
    (
        "thread.html",
        "https://www.forum.example/t/1",
        Document("article", title="A thread", content="When do I sow beans?\n\nAfter the frost."),
    ),
]


@pytest.fixture
def add_site(monkeypatch):
    return lambda record: monkeypatch.setattr(known, "SITES", (record, *known.SITES))


@pytest.fixture
def read(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=":")  # for `thread_in`

    def refuse_secrets(url):
        if "secret" in url:
            raise NeedsOwner(Message("fetch.bad_url"))

    reader = SourceReader(Fetcher(["127.0.0.1"], refuse_secrets), media=None)
    yield lambda url: reader.link(lambda _: None, url, tmp_path)
    reader.close()


@pytest.mark.parametrize(("url", "is_media"), LINKS)
def test_a_link_is_media_by_its_exact_host_and_path(url, is_media):
    assert known.is_media_site(url) is is_media


@pytest.mark.parametrize(("name", "url", "expected"), PAGES, ids=[page[0] for page in PAGES])
def test_a_saved_page_is_read_by_its_site(add_site, name, url, expected):
    add_site(FORUM)
    origin = Origin(url, extractor=known.site_of(url).extractor)
    file = Path(__file__).parent / "samples" / name
    assert read_page(lambda _: None, file, origin).document() == expected


def test_no_host_is_hidden_behind_an_earlier_site():
    for one in known.SITES:
        assert all(known.site_of(f"https://{host}") is one for host in (*one.hosts, *one.media))


def test_a_player_is_known_on_any_page():
    assert known.is_player("https://www.youtube-nocookie.com/embed/abcdefghijk")
    assert known.is_player("https://tube.example.org/videos/embed/1")
    assert not known.is_player("https://example.org/map")


def test_an_extractor_reads_its_pages_and_declines_the_rest(add_site, read, site):
    add_site(FORUM)
    assert read(site.serve("/t/1", '<html><p class="post">Hello')).content == "Hello"
    assert read(site.serve("/about", article())).content == "\n\n".join(PROSE)


def test_a_rewrite_is_fetched_in_place_of_the_link_unless_it_declines(add_site, read, site):
    def full_text(url):
        return url.replace("/abs/", "/full/") if "/abs/" in url else None

    add_site(Site(("127.0.0.1",), rewrite=full_text))
    site.serve("/full/1", "The whole paper.", "text/plain")
    assert read(f"{site.base}/abs/1").content == "The whole paper."
    assert read(site.serve("/list", "New papers.", "text/plain")).content == "New papers."
    with pytest.raises(NeedsOwner, match="not a valid web address"):  # the fetcher's own check
        read(f"{site.base}/abs/secret")
    assert site.requests == ["/full/1", "/list"]


def test_an_api_is_asked_through_the_fetcher_and_may_decline(add_site, read, site):
    def post_at(fetcher, url):
        with fetcher.open(f"{url}.json") as response:
            text = json.loads(response.read(1000)).get("text")
        return Document("article", content=text) if text else None

    add_site(Site(("127.0.0.1",), from_api=post_at))
    site.serve("/1.json", '{"text": "A post."}', "application/json")
    site.serve("/2.json", "{}", "application/json")
    assert read(f"{site.base}/1").content == "A post."
    assert read(site.serve("/2", "Its page.", "text/plain")).content == "Its page."
    assert site.requests == ["/1.json", "/2.json", "/2"]
