"""A page's title, authors and date are right or absent."""

import json

import pytest

from tests.support.servers.site import PROSE
from vaultagent.sources.format import Origin
from vaultagent.sources.formats.web_page import page_in

BODY = "".join(f"<p>{line}</p>" for line in PROSE)
H1 = "<h1>Thin ice</h1>"


def read(head="", top=H1, after="", banner="", lang="en"):
    page = (
        f'<html lang="{lang}"><head>{head}</head><body>{banner}'
        f"<article>{top}{BODY}</article>{after}</body></html>"
    )
    return page_in(page, Origin("https://pond.test/ice")).document()


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def linked_data(*nodes):
    return f'<script type="application/ld+json">{json.dumps({"@graph": nodes})}</script>'


SITE = meta("og:site_name", "Village Notes")


@pytest.mark.parametrize(
    "parts",
    [
        {"head": f"<title>Thin ice | Village Notes</title>{meta('og:title', 'Village Notes')}"},
        {"head": f"<title>Village Notes</title>{SITE}"},
        {"head": "<title>Village Notes</title>"},
        {"head": "<title>Inicio</title>"},
        {"head": "<title>Village Notes: Thin ice</title>"},
        {"head": f"<title>Village Notes » Thin ice</title>{SITE}", "top": ""},
        {"head": "<title>Thin ice – Pond</title>", "top": ""},
        {"head": "<title>Thin ice - Docs</title>", "top": '<h1>Thin ice<a href="#a">¶</a></h1>'},
        {"head": "<title>Thin ice</title>", "top": "<h1><span>News</span> Thin ice</h1>"},
        *(
            {
                "head": f"<title>{title}</title>",
                "banner": "<header><h1>Notas del pueblo</h1></header>",
                "top": top,
            }
            for title in ("Notas del pueblo | Thin ice", "Thin ice | Notas del pueblo")
            for top in (H1, "<h2>Thin ice</h2>")
        ),
    ],
)
def test_the_title_is_the_articles_and_not_the_sites(parts):
    assert read(**parts).title == "Thin ice"


def test_a_heading_of_several_pieces_stays_whole():
    title = "ice — Measures of ponds"
    top = "<h1><code>ice</code> — Measures of ponds</h1>"
    assert read(f"<title>{title} — Manual</title>", top).title == title


def test_a_dash_inside_a_title_stays():
    title = "Ice - a history"
    assert read(f"<title>{title} - Pond</title>", f"<h1>{title}</h1>").title == title


@pytest.mark.parametrize(
    ("line", "authors"),
    [
        ("<p>By Ana Ruiz and Tom de la Mare</p>", ("Ana Ruiz", "Tom de la Mare")),
        ("<p>Por Mar García, 14 de marzo de 2024</p>", ("Mar García",)),
        ('<div class="byline">By Ana Ruiz, Science Editor | Mar 14, 2024</div>', ("Ana Ruiz",)),
        ('<p>Posted on May 1, 2024 by <a href="/u/1">Ana</a></p>', ("Ana",)),
        ('<a rel="author" href="/a">April Jones</a>', ("April Jones",)),
        (
            '<a href="/autor/a">Ana Ruiz</a> y <a href="/autor/b">Eva Gil</a>',
            ("Ana Ruiz", "Eva Gil"),
        ),
        ('<div class="byline">Mar 14, 2024</div>', ()),
        ('<div class="byline">Jueves, 14 de marzo de 2024</div>', ()),
        ('<div class="byline">Updated Thursday · 5 min read</div>', ()),
        ('<div class="byline">Local News</div>', ()),
        ('<span class="author">Redacción</span>', ()),
        ('<p>Reviewed by <a class="author" href="/a">Ana Ruiz</a></p>', ()),
        ("<p>Photo by Ana Ruiz</p>", ()),
        ("<p>By the old mill</p>", ()),
        ('<blockquote><p>Good.</p><cite class="author">Ana Ruiz</cite></blockquote>', ()),
    ],
)
def test_a_byline_gives_only_names(line, authors):
    assert read(top=H1 + line).authors == authors


@pytest.mark.parametrize("kind", ["testimonials", "comentarios", "related", "box"])
def test_names_and_dates_beside_the_article_are_not_its_own(kind):
    other = '<b class="author">Ana Ruiz</b> <time datetime="2021-11-02">Nov 2, 2021</time>'
    review = {"@type": "Comment", "author": "Ana Ruiz", "datePublished": "2021-11-02"}
    found = read(linked_data(review), after=f'<section class="{kind}">{other}</section>')
    assert (found.authors, found.published) == ((), "")


def test_structured_data_is_followed_to_its_people():
    post = {"@type": "BlogPosting", "author": [{"@id": "#a"}], "datePublished": "2024-03-14T23:00"}
    found = read(linked_data(post, {"@type": "Person", "@id": "#a", "name": "Ana Ruiz"}))
    assert (found.authors, found.published) == (("Ana Ruiz",), "2024-03-14")


@pytest.mark.parametrize("data", ["{", "[" * 5000, '{"@type": "Article", "author": [7, {}]}', "7"])
def test_broken_structured_data_is_passed_over(data):
    found = read(f'<script type="application/ld+json">{data}</script>')
    assert (found.title, found.authors) == ("Thin ice", ())


@pytest.mark.parametrize(
    ("line", "lang", "day"),
    [
        ("Published on 14 March 2024", "en", "2024-03-14"),
        ("Publicado el 14 de marzo de 2024", "es", "2024-03-14"),
        ("jueves, 14 mar. 2024", "es", "2024-03-14"),
        ("By Ana Ruiz on March 14th, 2024", "en", "2024-03-14"),
        ("Updated May 2, 2025 · Published Mar 14, 2024", "en", "2024-03-14"),
        ('<time datetime="2024-03-14T08:00Z">last week</time>', "en", "2024-03-14"),
        ("03/04/2024", "en-US", "2024-03-04"),
        ("03/04/2024", "en-GB", "2024-04-03"),
        ("03/04/2024", "es", "2024-04-03"),
        ("03/04/2024", "", ""),
        ("14/03/2024", "", "2024-03-14"),
        ('Actualizado el <time datetime="2025-05-02">2 de mayo de 2025</time>', "es", ""),
        ("The pond froze on 14 March 2024.", "en", ""),
        ("© 2024", "en", ""),
        ("31/02/2024", "es", ""),
    ],
)
def test_the_date_is_the_day_of_publication(line, lang, day):
    assert read(top=f"{H1}<p>{line}</p>", lang=lang).published == day
