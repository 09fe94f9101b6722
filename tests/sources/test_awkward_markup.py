"""Pages that look right only in a browser, which mends their markup and applies their styles."""

import pytest

from tests.sources.elements.pages import written
from tests.support.servers.site import PROSE
from vaultagent.sources.html.content import content_of
from vaultagent.sources.html.parsing import parse

ARTICLE = "<main><h1>Soil</h1>{}" + "".join(f"<p>{one}</p>" for one in PROSE) + "</main>"


def content(body):
    return content_of(parse(f"<html><body>{body}</body></html>"), "", "Soil").markdown


@pytest.mark.parametrize("tag", ["button", "nav"])
def test_an_element_that_is_never_closed_does_not_hide_the_article(tag):
    kept = content(f'<a href="#m">Skip to content</a><{tag}>Menu{ARTICLE.format("")}')
    assert all(paragraph in kept for paragraph in PROSE)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            '<div><span class="name">amount</span><span class="type">integer</span></div>',
            "amount integer",
        ),
        ('<div><a href="#a">Beans</a><a href="#b">Peas</a></div>', "Beans Peas"),
        ('<p><span class="c1">gar</span><span class="c2">den</span></p>', "garden"),
        ('<div><span class="initial">O</span><span class="rest">nce</span></div>', "Once"),
        ('<div><span class="whole">24</span><span class="cents">.99</span></div>', "24.99"),
        (
            '<div><code><span class="a">get</span><span class="b">Seed</span></code></div>',
            "`getSeed`",
        ),
    ],
)
def test_words_that_only_a_style_sets_apart_get_a_space(markup, text):
    assert written(markup) == text


def test_a_carousel_gives_its_words_once_and_a_refrain_keeps_them_all():
    slide = "<div><p>Good soil is made, and never bought.</p></div>"
    refrain = "<p>Dig it deep and let it sleep.</p>"
    kept = content(ARTICLE.format(f"<p>{PROSE[0][::-1]}</p>{slide * 3}{refrain * 3}"))
    assert (kept.count("Good soil"), kept.count("Dig it deep")) == (1, 3)
