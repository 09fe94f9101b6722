"""Links with a route in the fragment, and links with no scheme."""

import pytest

from vaultagent.core.cache import digest
from vaultagent.library.captures.find_links import links_in
from vaultagent.web.urls import clean, link_id

APP = "https://app.test/u/"


@pytest.mark.parametrize(
    "route", ["/docs/usage", "!/x", "!topic/abc", "inbox/AbC1", "label/Casa/X9", "/item?id=7"]
)
def test_a_route_is_a_source_of_its_own(route):
    link = f"{APP}#{route}"
    assert list(links_in(f"See {link}.")) == [link]
    assert len({link_id(APP), link_id(link), link_id(f"{link}2")}) == 3
    assert clean(f"{link}#part") == clean(f"{link}:~:text=ice") == link


@pytest.mark.parametrize(
    "anchor",
    ["top", "/", "!", "!/", ":~:text=and/or", "a:~:text=b/c", "TCP/IP", "/media/File:A.jpg", "t=5"],
)
def test_an_anchor_is_no_part_of_a_source(anchor):
    assert clean(f"{APP}#{anchor}") == APP
    assert link_id(f"{APP}#{anchor}") == digest("app.test/u?")


def test_one_route_has_one_id_however_it_is_spelt():
    spellings = ("/año", "!/a%C3%B1o/", "/año?utm_source=mail")
    assert len({link_id(f"{APP}#{route}") for route in spellings}) == 1


@pytest.mark.parametrize(
    ("line", "link"),
    [
        ("pond.test/winter/ice", "pond.test/winter/ice"),
        ("- Diario.example.es/año/hielo.html?utm_source=x ", "diario.example.es/año/hielo.html"),
        ("1. docs.rs/serde.", "docs.rs/serde"),
        ("pond.test:8443/?p=4\r", "pond.test:8443/?p=4"),
    ],
)
def test_a_line_that_is_a_host_and_a_path_is_a_link(line, link):
    assert links_in(f"{line}\nfor Ana") == {f"https://{link}": "for Ana"}


@pytest.mark.parametrize(
    "text",
    [
        "notes.md",
        "src/main.py",
        "./a.b/c",
        "Node.js/Express",
        "conf.d/site.conf",
        "v1.2/notes",
        "3.50/kg",
        "ana@pond.test/x",
        "`pond.test/a`",
        "```\npond.test/a\n```",
        "ask about pond.test/a later",
    ],
)
def test_file_names_and_other_words_with_a_slash_are_not_links(text):
    assert links_in(text) == {}
