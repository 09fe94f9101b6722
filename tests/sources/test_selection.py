import json

import numpy as np
import pytest

from tests.support.servers.site import PROSE
from vaultagent.sources.html.content import content_of
from vaultagent.sources.html.parsing import parse
from vaultagent.sources.html.selection.classifier import Forest

SPANISH = [
    "El estanque del pueblo se heló dos veces este invierno, y las dos veces medimos el hielo.",
    "Nadie había llevado un registro, así que lo primero fue ponerse de acuerdo en una regla.",
    "Sorpresa.",
    "El rincón resguardado era siempre más fino que el agua abierta del centro del estanque.",
    "Creemos que el desagüe de la panadería sale caliente, y hemos pedido permiso para medirlo.",
    "Hasta entonces, la cuerda sigue puesta.",
]
MENU = "".join(f'<li><a href="/s/{at}">Section number {at}</a></li>' for at in range(60))
TEASERS = "".join(
    f'<div class="teaser"><h3><a href="/n/{at}">Another story, part {at}</a></h3></div>'
    for at in range(20)
)
FRAMES = {
    "nothing": "{}",
    "plain": '<div><a href="/">Home</a> | <a href="/about">About</a></div><div>{}</div>',
    "small": '<header><a href="/">Home</a></header><main><article>{}</article></main>'
    '<footer><p>Made by hand. <a href="/feed">Feed</a></p></footer>',
    "busy": f'<div class="menu"><ul>{MENU}</ul></div><main><article>{{}}</article></main>'
    f'<aside class="sidebar">{TEASERS}</aside><footer><ul>{MENU}</ul></footer>',
}
LINKS = (
    '<h2>{}</h2><ul><li><a href="/r/0">How lakes freeze from the top</a></li>'
    '<li><a href="/r/1">A short history of skates</a></li></ul>'
)
LISTED = (
    "## {}\n\n- [How lakes freeze from the top](https://example.org/r/0)\n"
    "- [A short history of skates](https://example.org/r/1)"
)
in_every_frame = pytest.mark.parametrize("frame", FRAMES)
in_both_languages = pytest.mark.parametrize("lines", [PROSE, SPANISH], ids=["en", "es"])


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


def read(body, frame="small", head=""):
    inside = FRAMES[frame].format(f"<h1>Pond</h1>{body}")
    source = f"<html><head><title>Pond</title>{head}</head><body>{inside}</body></html>"
    return content_of(parse(source), "https://example.org/pond", "Pond").markdown


@in_every_frame
@in_both_languages
def test_a_plain_article_is_kept_whole_and_alone(frame, lines):
    assert read(paragraphs(lines), frame) == "\n\n".join(lines)


@in_every_frame
@in_both_languages
@pytest.mark.parametrize(
    "between",
    [
        '<div class="ad-row"><div class="ad">Advertisement</div></div>',
        '<div class="publicidad"><p>Compra hoy tus patines, con un descuento del veinte.</p></div>',
        '<aside class="newsletter"><p>Sign up, and get our best stories every week.</p></aside>',
    ],
    ids=["label", "advert", "newsletter"],
)
def test_an_article_in_two_containers(frame, lines, between):
    half = '<div class="grid"><div class="article__body"><div class="inner">{}</div></div></div>'
    body = half.format(paragraphs(lines[:3])) + between + half.format(paragraphs(lines[3:]))
    assert read(body, frame) == "\n\n".join(lines)


@in_every_frame
@in_both_languages
@pytest.mark.parametrize("count", [0, 1, 5])
def test_lists_of_links_are_kept_with_their_headings(frame, lines, count):
    headings = ["Reading", "Herramientas", "Skating"]
    body = paragraphs(lines[:count]) + "".join(map(LINKS.format, headings))
    assert read(body, frame) == "\n\n".join([*lines[:count], *map(LISTED.format, headings)])


@in_every_frame
@pytest.mark.parametrize("heading", ["Related articles", "También te puede interesar"])
def test_links_to_other_articles_are_left_out(frame, heading):
    assert read(paragraphs(PROSE) + LINKS.format(heading), frame) == "\n\n".join(PROSE)


@in_every_frame
def test_a_reference_page_keeps_its_short_parts(frame):
    body = (
        '<p>Measures ice.</p><h2>Usage</h2><div class="highlight"><pre>ice -n 3</pre></div>'
        '<h2>Options</h2><div class="wide"><table><tr><th>Flag</th><th>Default</th></tr>'
        "<tr><td>n</td><td>3</td></tr></table></div><h2>Errors</h2><ul><li>Thin</li></ul>"
    )
    assert read(body, frame) == (
        "Measures ice.\n\n## Usage\n\n```\nice -n 3\n```\n\n## Options\n\n"
        "| Flag | Default |\n| --- | --- |\n| n | 3 |\n\n## Errors\n\n- Thin"
    )


def test_an_article_that_is_only_in_the_data_of_its_page():
    data = json.dumps({"@type": "NewsArticle", "articleBody": " ".join(PROSE)})
    head = f'<script type="application/ld+json">{data}</script>'
    source = f"<html><head>{head}</head><body><div id=app></div></body></html>"
    assert content_of(parse(source), "", "Pond").markdown == " ".join(PROSE)


def test_a_forest_adds_up_the_leaf_that_each_tree_reaches():
    forest = Forest(
        columns=np.array([[0, 1, 1], [1, 0, 0]]),
        thresholds=np.array([[0.5, 0.5, 0.5], [0.5, 9, 9]]),
        leaves=np.array([[1.0, 2, 3, 4], [-1, 0, -3, 0]]),
    )
    rows = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 101)
    chances = forest.chances(rows)
    assert np.log(chances / (1 - chances)) == pytest.approx([0, -1, 2, 1] * 101)
