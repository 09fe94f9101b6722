import pytest

from vaultagent.sources.sites.known import at_moment
from vaultagent.web.urls import clean, source_key


def test_tracking_and_fragment_go_and_the_rest_stays_as_sent():
    assert clean("HTTPS://Example.org/A%20b?id=7&utm_source=x&fbclid=1&q=a+b#top") == (
        "https://example.org/A%20b?id=7&q=a+b"
    )
    assert clean("https://youtu.be/abcdefghij_?si=1") == "https://youtu.be/abcdefghij_"
    assert clean("https://example.org/?si=1&s=soil") == "https://example.org/?si=1&s=soil"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("http://www.example.org/a/", "https://example.org:443/a?utm_medium=x#b", True),
        ("https://example.org/año?b=1&a=2", "https://example.org/a%c3%b1o?a=2&b=1", True),
        (
            "https://youtu.be/abcdefghijk?t=9",
            "https://m.youtube.com/watch?v=abcdefghijk&list=B",
            True,
        ),
        ("https://youtube.com/shorts/abcdefghijk", "https://youtu.be/abcdefghijk", True),
        ("https://example.org/a?id=1", "https://example.org/a?id=2", False),
        ("https://example.org/A", "https://example.org/a", False),
        ("https://example.org:8080/a", "https://example.org/a", False),
    ],
)
def test_one_source_has_one_key(one, other, same):
    assert (source_key(one) == source_key(other)) == same


def test_a_moment_is_linked_only_where_the_site_allows():
    assert at_moment("https://youtube.com/watch?v=abcdefghijk", 95.7).endswith("/abcdefghijk?t=95")
    assert at_moment("https://example.org/talk.MP4", 5) == "https://example.org/talk.MP4#t=5"
    assert at_moment("https://www.tiktok.com/@a/video/1", 5) is None
