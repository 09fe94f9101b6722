"""Links in a note, and their keys. Nothing is fetched."""

import re

from hypothesis import strategies as st

from tests.benchmarks.running.fuzz.search import Target, texts
from vaultagent.library.captures.find_links import links_in
from vaultagent.sources.sites.known import at_moment
from vaultagent.web import urls

URLS = [
    "https://Example.org:443/a%20b/(c)/?id=7&utm_source=x&q=a+b#top",
    "https://m.youtube.com/watch?v=abcdefghij_&si=1",
    "http://me:word@[2001:db8::1]:80/talk.mp4",
]
URL_PIECES = [
    *("https://", "HTTP://", "www.", "example.org", "youtu.be", "x.com", "/", "//", ".", ":", "@"),
    *("?", "&", "=", "#", "%", "%2F", "%ff", "[", "]", "::1", ":443", "utm_a=1", "v=", "s=1", "ñ"),
    *("abcdefghijk", "/shorts/", "\\", " ", "&amp;"),
]
NOTES = [
    "For Sunday\n\n- [ ] [a](https://example.org/a_(b)) first\n- <https://example.org/b c>, too",
    "| Link | Why |\n|---|---|\n| https://example.org/a | _soil_ |\n\n![](https://example.org/i)",
    "> See www.example.org/a.\n```\nhttps://example.org/b\n```\n`https://example.org/c` ==x==",
]
NOTE_PIECES = [
    *URL_PIECES,
    *("https://example.org/a", "(", ")", "](", "![", "<", ">", "> ", "`", "```", "\n", "\n\n", "|"),
    *("|-|\n", "    ", "- ", "# ", "word", "_", "*", '"', "<img src=", ",", "。"),
]
_WRAPPERS = [
    *("{}", "{}.", "({})", "<{}>", "[text]({})", '[text]({} "title")', "**{}**", "«{}»", "¿{}?"),
    *('<a href="{}">x</a>', "'{}',", "{}—so", "{}?utm_source=a#b"),
]
_MENTION = st.tuples(
    st.sampled_from(["", "- ", "> ", "1. ", "- [ ] ", "# "]),
    st.sampled_from(["{link}", "{a} {link}", "{link} {a}", "{a} {link} {b}", "{a}", "{a}\n{link}"]),
    st.sampled_from(_WRAPPERS),
    st.sampled_from(["", "/a_(b)", "/año", "/a,b", "/%20x", "/a_"]),
    st.sampled_from(["\n", "\n\n", " "]),
)


def cleaning_keeps_the_source(url):
    if not urls.is_web(url):
        return
    cleaned = urls.clean(url)
    assert urls.is_web(cleaned)
    assert urls.host_of(cleaned).lower() == urls.host_of(url).lower()
    assert urls.clean(cleaned) == cleaned
    assert urls.source_key(cleaned) == urls.source_key(url)
    assert urls.source_key(f"{url}#part") == urls.source_key(url)
    if moment := at_moment(cleaned, 95):
        assert urls.source_key(moment) == urls.source_key(url)


def whatever_is_found_is_a_clean_link(text):
    for url in links_in(text):
        assert urls.is_web(url) and urls.clean(url) == url
        assert not re.search(r"\s", url)
        cleaning_keeps_the_source(url)


def every_link_is_found_and_no_word_lost(mentions):
    text, planted = "", []
    for at, (marker, form, wrapper, path, gap) in enumerate(mentions):
        url = f"https://example.org/{at}{path}"
        planted += [url] * ("{link}" in form)
        text += marker + form.format(link=wrapper.format(url), a=f"wa{at}", b=f"wb{at}") + gap
    found = links_in(text)
    assert list(found) == planted
    kept = " ".join(found.values())
    assert not planted or all(word in kept for word in re.findall(r"w[ab]\d", text))


_URL = texts(URLS, URL_PIECES) | texts(["example.org"], URL_PIECES).map("https://{}".format)
TARGETS = [
    Target(
        "links",
        [
            (cleaning_keeps_the_source, st.tuples(_URL)),
            (whatever_is_found_is_a_clean_link, st.tuples(texts(NOTES, NOTE_PIECES))),
            (every_link_is_found_and_no_word_lost, st.tuples(st.lists(_MENTION, max_size=6))),
        ],
        lambda text: [urls.source_key(url) for url in links_in(text)],
        NOTES,
        NOTE_PIECES,
    )
]
