"""Pages that hold less than their article: app frames, stubs, first pages and forwards."""

import pytest

from tests.support.servers.site import PROSE, article
from vaultagent.sources.document import Document
from vaultagent.sources.format import Origin
from vaultagent.sources.formats.web_page import page_in
from vaultagent.sources.html.notices import is_notice
from vaultagent.sources.sites.known import is_media_site
from vaultagent.sources.sites.wrappers import unwrapped

HOST = "https://pond.test"
TARGET = "https://mill.test/b"
NOT_FREE = '{"@type": "NewsArticle", "isAccessibleForFree": false}'
PAID = f'<script type="application/ld+json">{NOT_FREE}</script>'
LONG = [f"{line} That was in week {week}." for week in range(4) for line in PROSE]


def page(html, path="/ice"):
    return page_in(html, Origin(HOST + path))


def ending_in(tail, **parts):
    return article(**parts).replace("</article>", f"{tail}</article>")


@pytest.mark.parametrize(
    ("inside", "is_shell"),
    [
        ('<div id="app"><p>Loading your page, please wait…</p></div>', True),
        ("<main><h1>Notas</h1><p>Cargando el contenido. Espera un momento.</p></main>", True),
        ('<div id="root"></div><p>The best notes about ponds, anywhere.</p>', True),
        ("<app-root></app-root>", True),
        (f'<div id="app"><p>{PROSE[0]}</p><p>Loading comments…</p></div>', False),
        ("<main><p>The pond is closed today.</p></main>", False),
    ],
)
def test_the_frame_of_an_app_is_no_article(inside, is_shell):
    menu = '<header><a href="/">Pond notes</a> <a href="/in">Log in</a></header>'
    foot = '<footer>© Pond notes. Terms. Help centre.</footer><script src="/a.js"></script>'
    found = page(f"<title>Pond notes</title><body>{menu}{inside}{foot}")
    assert (found.lack and found.lack.key) == ("page.javascript" if is_shell else None)


@pytest.mark.parametrize(
    ("html", "is_stub"),
    [
        (article(head=PAID, prose=PROSE[:3]), True),
        (article(head=PAID, prose=[*LONG, f"{PROSE[0]} All..."]), True),
        (ending_in('<div><a href="/s">Subscribe</a> to continue reading</div>'), True),
        (ending_in("<h2>This post is for paid subscribers</h2>", prose=LONG), True),
        (ending_in("<div>Keep reading with a 7-day free trial</div>"), True),
        (ending_in("<p>Suscríbete para seguir leyendo</p>"), True),
        (ending_in("<div>Este artículo es exclusivo para suscriptores</div>"), True),
        (article(head=PAID, prose=LONG), False),
        (ending_in("<p>Subscribe to get new posts by email.</p>"), False),
        (ending_in("<p>Suscríbete para recibir el boletín. ¿Ya eres suscriptor?</p>"), False),
        (ending_in("<div hidden><p>Subscribe to continue reading</p></div>"), False),
        (ending_in("<p>Sites like to say “subscribe to continue reading”.</p>"), False),
    ],
    ids=range(12),
)
def test_a_stub_says_so_and_a_whole_article_does_not(html, is_stub):
    keys = [remark.key for remark in page(html).document().remarks]
    assert keys == (["remark.paywall"] if is_stub else [])


@pytest.mark.parametrize(
    ("path", "link", "label", "follows"),
    [
        ("/ice", "/ice?page=2", "Next", True),
        ("/ice/", "/ice/2/", "2", True),
        ("/ice/2/", "/ice/3/", "3", True),
        ("/ice.html", "ice_2.html", "Página siguiente", True),
        ("/ver?id=7", "/ver?id=7&pagina=2", "Siguiente »", True),
        ("/threads/ice.7/page-2", "/threads/ice.7/page-3", "›", True),
        ("/ice", "/thaw", "Next", False),
        ("/ice", "/thaw", "Next page", False),
        ("/ice", "/ice-2", "Next post", False),
        ("/?p=1", "/?p=2", "Next", False),
        ("/ice", "/ice/comment-page-2", "Next", False),
        ("/ice", "https://mill.test/ice?page=2", "Next page", False),
        ("/", "/page/2", "Next page", False),
        ("/tag/ice", "/tag/ice/page/2", "Next page", False),
        ("/diary", "/diary/page/2", "Older posts", False),
    ],
)
def test_only_a_page_of_the_same_article_is_next(path, link, label, follows):
    found = page(ending_in(f'<nav><a href="{link}">{label}</a></nav>'), path)
    assert bool(found.next_page) == follows


def test_a_listing_has_no_next_page():
    teasers = "".join(
        f'<article><h2><a href="/{at}">Story {at}</a></h2><p>{line}</p></article>'
        for at, line in enumerate(PROSE)
    )
    html = f'<h1>Diary</h1>{teasers}<a rel="next" href="/diary?page=2">Next page</a>'
    assert page(html, "/diary").next_page is None


@pytest.mark.parametrize(
    ("html", "path"),
    [
        (f'<noscript><meta http-equiv="refresh" content="0;URL={TARGET}"></noscript>', "/x"),
        (f'<script>window.opener=null;location.replace("{TARGET}")</script>', "/x"),
        (r"<p>Redirigiendo…<script>location.href='https:\/\/mill.test\/b';</script>", "/x"),
        (f'<meta http-equiv="Refresh" content="10; url=\'{TARGET}\'"><p>Wait here.', "/x"),
        ("<h1>Redirect Notice</h1><p>The page you were on is sending you on.", f"/u?q={TARGET}"),
        (
            f'<p>Estás saliendo de Pond. <a href="{TARGET}">Continuar</a> <a href="/">Volver</a>',
            "/x",
        ),
    ],
)
def test_a_wrapper_forwards_to_its_target(html, path):
    assert page(html, path).forwards_to == TARGET


@pytest.mark.parametrize(
    "html",
    [
        '<noscript><meta http-equiv="refresh" content="0;url=/nojs"></noscript><div id="app">',
        '<p>Closed today.</p><script>if (small) location.href = "/m";</script>',
        f'<p>{PROSE[0]} <a href="{TARGET}">More</a></p>',
        f'<p>How redirects work. {PROSE[0]} <a href="{TARGET}">More</a></p>',
    ],
)
def test_other_short_pages_do_not_forward(html):
    assert not page(html).forwards_to


@pytest.mark.parametrize(
    "wrapper",
    [
        "https://www.google.es/url?sa=t&url=",
        "https://l.facebook.com/l.php?h=1&u=",
        "https://eur01.safelinks.protection.outlook.com/?url=",
        "https://www.youtube.com/redirect?q=",
    ],
)
def test_a_known_wrapper_is_opened_without_asking_its_site(wrapper):
    link = f"{wrapper}https%3A%2F%2Fmill.test%2Fb"
    assert (unwrapped(link), is_media_site(link)) == (TARGET, False)


@pytest.mark.parametrize(
    ("asked", "reached", "title", "expected"),
    [
        ("/one", "/n", "Not available in your region", True),
        ("/uno", "/n", "Sitio en mantenimiento", True),
        ("/uno", "/n", "Contenido no disponible en tu país", True),
        ("/one", "/n?return=%2Fone", "Hello", True),
        ("/one", "/unavailable.html", "Hello", True),
        ("/news/bakery-drain", "/n", "Hello", True),
        ("/news/bakery-drain", "/", "Pond", True),
        ("/s/x7Kp", "/n", "Soil primer", False),
        ("/short-link", "/n", "Soil primer", False),
        ("/old/healthy-soil", "/n", "Soil primer", False),
        ("/old/works", "/new/works", "Planned maintenance", False),
    ],
)
def test_a_redirect_to_a_notice_is_told_from_one_to_the_page(asked, reached, title, expected):
    found = Document("article", title=title, content=" ".join(PROSE))
    assert is_notice(HOST + asked, HOST + reached, found) == expected
