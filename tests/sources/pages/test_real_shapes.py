"""Titles, dates and next pages, in the shapes that shops, blogs and forums give them."""

import pytest

from tests.support.servers.site import PROSE
from vaultagent.sources.format import Origin
from vaultagent.sources.formats.web_page import page_in

TEXT = "".join(f"<p>{line}</p>" for line in PROSE)


def page(html, path="/ice"):
    return page_in(html, Origin(f"https://pond.test{path}"))


@pytest.mark.parametrize(
    ("tab", "heading"),
    [
        ("Thin ice today | Pond", "<h1>Thin ice today | Pond</h1>"),
        ("pond.test Thin ice today", "<h1>pond.test</h1>"),
        ("Thin ice today / Winter talk / Pond Forums", ""),
        ("Thin ice today", '<h1><span class="label label--red">Aviso</span> Thin ice today</h1>'),
        (
            "Thin ice today",
            "<h1>Thin ice today<span hidden>Save this page to your list</span></h1>",
        ),
        (
            "Mi diario: Thin ice today",
            '<h1><a href="https://pond.test/">Mi diario</a></h1><h2>Thin ice today</h2>',
        ),
    ],
)
def test_a_title_has_no_site_and_no_label(tab, heading):
    found = page(f"<title>{tab}</title><body>{heading}<div>{TEXT}</div>")
    assert found.article.title == "Thin ice today"


@pytest.mark.parametrize("price", ["$24.99", "24,99 €"])
def test_a_shops_shelf_has_no_next_page(price):
    tiles = "".join(
        f'<div><a href="/p/{at}"><img src="/{at}.jpg">Skate {at}</a><b>{price}</b></div>'
        for at in range(6)
    )
    onward = '<a rel="next" href="/patines?page=2">Siguiente</a>'
    html = f"<title>Patines</title><main><h1>Patines</h1>{TEXT}{tiles}{onward}</main>"
    assert page(html, "/patines").next_page is None
    story = html.replace("<main>", "<article>").replace(tiles, f"</article>{tiles}")
    assert page(story, "/patines").next_page.number == 2


@pytest.mark.parametrize(
    ("language", "form"),
    [("en", "May {}, 2024"), ("es", "{} de mayo de 2024"), ("es", "0{}/05/2024")],
)
def test_a_thread_has_the_date_of_its_first_post(language, form):
    posts = "".join(
        f'<div class="post"><div class="author"><a href="/user/{name}">{name}</a> '
        f'<span>{form.format(at + 3)}</span></div><div class="content"><p>{PROSE[at]}</p>'
        f"<p>{PROSE[at + 4]}</p></div></div>"
        for at, name in enumerate(("otter", "newt", "heron"))
    )
    found = page(f'<html lang="{language}"><title>Ice</title><body><h1>Ice</h1>{posts}').article
    assert (found.authors, found.published) == (("otter",), "2024-05-03")


def test_a_way_back_does_not_hide_where_a_leaving_page_leads():
    links = '<a href="/out/7">Continuar</a> <a href="javascript:history.back()">Volver</a>'
    found = page(f"<body><h1>Vas a salir de Foro</h1><p>No respondemos de otras webs.</p>{links}")
    assert found.forwards_to == "https://pond.test/out/7"


def test_a_saved_pages_relative_links_lead_to_its_site():
    head = '<title>Ice</title><link rel="canonical" href="https://pond.test/winter/ice">'
    more = (
        '<p>The rules of the pond are on <a href="../rules">the board by the gate</a> as well.</p>'
        '<p><img src="gate.jpg" alt="The gate"><img src="./Ice_files/mill.jpg" alt="A mill"></p>'
    )
    html = f"{head}<article><h1>Ice</h1>{TEXT}{more}<p>That is all for this year.</p></article>"
    content = page_in(html, Origin()).article.content
    assert "(https://pond.test/rules)" in content and "pond.test/winter/gate.jpg" in content
    assert "Ice_files" not in content
