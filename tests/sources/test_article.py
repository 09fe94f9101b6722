import pytest

from tests.support.servers.site import PROSE, article
from vaultagent.sources.format import Origin
from vaultagent.sources.formats.web_page import page_in
from vaultagent.vault.markup.inert import inert

ORIGIN = Origin("https://example.org/guide/soil")
LINKS = '<li><a href="/a">Soil survey of Wales</a></li><li><a href="/b">The worm atlas</a></li>'


def content(extra):
    return inert(page_in(article(extra=extra), ORIGIN).document().content)


def test_title_author_and_date_are_read_and_the_furniture_is_left_out():
    head = (
        '<meta name="author" content="Ana Ruiz">'
        '<meta property="article:published_time" content="2024-05-06T10:00:00Z">'
    )
    found = page_in(article("Soil: a primer", head=head), ORIGIN).document()
    assert (found.title, found.authors) == ("Soil: a primer", ("Ana Ruiz",))
    assert found.published == "2024-05-06"
    assert found.content == "\n\n".join(PROSE)


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (
            "<h2>Water</h2><p>Pour it slowly.</p><h3>Rain</h3>",
            "### Water\n\nPour it slowly.\n\n#### Rain",
        ),
        (
            '<p>Read <a href="../a b(c)">a <b>big</b> guide</a> before you <em>start </em>it.</p>',
            "guide](https://example.org/a%20b%28c%29) before you *start* it.",
        ),
        (
            '<pre><code class="language-python">def f():\n    return "```"\n\nx = 1</code></pre>',
            '````python\ndef f():\n    return "```"\n\nx = 1\n````',
        ),
        ("<pre>plain\n   indented</pre>", "```\nplain\n   indented\n```"),
        (
            '<div class="highlight"><pre><span class="lineno">1</span><b>ls</b> -l</pre></div>',
            "```\nls -l\n```",
        ),
        (
            "<ol start=3><li>Dig a hole<ul><li>Keep the turf</li></ul></li>"
            "<li><p>Run this</p><pre>a\nb</pre></li></ol>",
            "3. Dig a hole\n   - Keep the turf\n4. Run this\n\n   ```\n   a\n   b\n   ```",
        ),
        (
            "<table><tr><th>Soil</th><th>Crops</th></tr>"
            "<tr><td>a|b</td><td><ul><li>Beans</li><li>Kale</li></ul></td></tr></table>",
            "| Soil | Crops |\n| --- | --- |\n| a\\|b | • Beans<br>• Kale |",
        ),
        (
            "<table><tr><th colspan=2>Bed</th><th>pH</th></tr><tr><td rowspan=2>North</td>"
            "<td>One</td><td>6</td></tr><tr><td>Two</td><td>7</td></tr></table>",
            "| Bed |  | pH |\n| --- | --- | --- |\n| North | One | 6 |\n|  | Two | 7 |",
        ),
        (
            "<blockquote><p>Feed the soil.</p><p>Not the plant.</p></blockquote>",
            "> Feed the soil.\n>\n> Not",
        ),
        ('<figure><img src="data:," data-src="/i.png"></figure>', "[🖼](https://example.org/i.png)"),
        (f"<p>Two sources are worth reading:</p><ul>{LINKS}</ul>", "- [The worm atlas](https://"),
        (
            "<p><b>T</b>he bed has 10<sup>6</sup> mites<br>and *stars*.</p>",
            "The bed has 10⁶ mites\nand \\*",
        ),
    ],
)
def test_structure_is_kept(html, markdown):
    assert markdown in content(html)


def test_teasers_and_tracking_pixels_are_left_out():
    extra = (
        '<p>Read more: <a href="/x">Ten shocking facts about slugs that will amaze you</a></p>'
        '<img src="/t.gif" width="1"><aside><img src="/ad.png"></aside><p>Advertisement</p>'
    )
    assert content(extra) == "\n\n".join(PROSE)


@pytest.mark.parametrize(
    ("text", "wall"),
    [
        ("We use cookies to improve your experience. Accept all or manage your choices.", "cookie"),
        ("Utilizamos cookies propias y de terceros. Puedes aceptar o rechazar todas.", "cookie"),
        ("Please verify you are a human to continue. This helps us prevent abuse.", "captcha"),
        ("Verifica que eres humano para poder acceder a este sitio.", "captcha"),
        ("You need to enable JavaScript to run this app.", "JavaScript"),
        ("Necesitas activar JavaScript para ver esta página.", "JavaScript"),
        ("Subscribe to continue reading. Already a subscriber? Sign in.", "paywall"),
        ("Contenido exclusivo para suscriptores. Inicia sesión para seguir leyendo.", "paywall"),
    ],
)
@pytest.mark.parametrize(
    "shape", ["<main><p>{}</p></main>", "<noscript>{}</noscript><div id=app></div>"]
)
def test_walls_are_recognised(text, wall, shape):
    page = page_in(f"<html><title>News</title><body>{shape.format(text)}</body></html>", ORIGIN)
    assert page.article is None
    assert wall in page.lack.render("en")


def test_an_article_that_mentions_walls_is_an_article():
    extra = "<p>Sites say “we use cookies” and ask you to enable JavaScript.</p>"
    assert "we use cookies" in content(extra)


def test_a_very_short_post_is_still_a_post():
    page = page_in(article(prose=["The swifts came back today, a week early."]), ORIGIN)
    assert page.document().content == "The swifts came back today, a week early."


def test_a_player_makes_a_video_page_only_if_there_is_little_else():
    player = '<video controls src="/a.mp4"></video>'
    assert page_in(article(extra=player, prose=PROSE[:2]), ORIGIN).mainly_media
    assert not page_in(article(extra=player, prose=PROSE * 3), ORIGIN).mainly_media


@pytest.mark.parametrize("html", ["", "<html></html>", "\0\0\0", "<div>" * 5000])
def test_a_page_with_nothing_on_it(html):
    assert page_in(html, ORIGIN).article is None
