import pytest

from vaultagent.core.errors import NeedsOwner
from vaultagent.library.captures.find_links import links_in

A, B = "https://example.org/a", "https://example.org/b"


@pytest.mark.parametrize(
    "text",
    [
        *(f"{A}.", f"({A})", f"<{A}>", f"[text]({A})", f'[text]({A} "title")', f"[{A}]({A})"),
        *(f"{A}?utm_source=x#part", f"**{A}**", f"_{A}_", f"«{A}»", f"¿{A}?", f"{A}。", f"'{A}',"),
        *(f"| x |{A}|", f"[1]: {A}", f'<a href="{A}">x</a>', f"- [ ] {A}", f"{A}\n\n{A}#again"),
        *(f"{A} `{B}`", f"{A}\n```\n{B}\n```", f"{A}\n\n> ~~~\n> {B}", f"{A} ![]({B}.png)"),
        *(f"[example.org/…]({A})", f"- item\n\t- {A}", f"{A}\u200b", f"{A}—a must", f"{A}👍"),
    ],
)
def test_the_right_link_once(text):
    assert list(links_in(text)) == [A]


@pytest.mark.parametrize(
    "url",
    [
        "https://en.wikipedia.org/wiki/Loam_(soil)",
        "https://example.org/_a_/b*c?x[]=1&copy=2",
        "https://youtu.be/abcdefghij_",
        "https://web.archive.org/web/2020/https://example.org/a",
        "https://example.org/año",
    ],
)
def test_odd_links_stay_whole(url):
    assert list(links_in(f"See {url}.")) == list(links_in(f"[x]({url})")) == [url]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"Read this: {A}", {A: "Read this"}),
        (f"{A} - for [[Garden]] #soil\n\nMore.", {A: "for [[Garden]] #soil\n\nMore."}),
        (f"I think {A}?utm_id=1 is wrong", {A: f"I think {A} is wrong"}),
        (f"{A} 👍", {A: "👍"}),
        (f"- {A} first\n- {B} second", {A: "first", B: "second"}),
        (f"first\n{A}\n\nsecond\n{B}", {A: "first", B: "second"}),
        (f"first\n{A}\nsecond\n{B}", {A: "first", B: "second"}),
        (f"{A}\nfirst\n{B}\nsecond", {A: "first", B: "second"}),
        (f"For Sunday\n\n{A}\n{B}", {A: "For Sunday", B: "For Sunday"}),
        (f"| Link | Why |\n|---|---|\n| {A} | first |\n| {B} | last |", {A: "first", B: "last"}),
        (f"{A},{B}", {A: "", B: ""}),
        (f"{A}\n# Soil\n{B}", {A: "", B: "# Soil"}),
        (f"<{A}\xa0b c>", {f"{A}%C2%A0b%20c": ""}),
    ],
)
def test_each_link_gets_the_words_about_it(text, words):
    assert links_in(text) == words


def test_what_is_not_a_link():
    assert links_in("https:// and ftp://example.org and me@www.example.org and http://[") == {}
    assert links_in("HTTP://)" * 2000) == {}


def test_too_many_links_are_refused():
    with pytest.raises(NeedsOwner, match="1000 links"):
        links_in("\n".join(f"{A}{number}" for number in range(1001)))
