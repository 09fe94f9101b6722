import pytest

from tests.sources.elements.pages import URL, saved, written
from vaultagent.sources.format import Origin
from vaultagent.sources.formats.web_page import page_in

WARNING = "> [!warning] Warning\n> Never walk alone."
BODY = "<p>Never walk alone.</p>"
PICTURE = "![](https://example.org/a.jpg)"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (
            f'<div class="admonition warning"><p class="admonition-title">Warning</p>{BODY}</div>',
            WARNING,
        ),
        (
            '<aside class="starlight-aside starlight-aside--warning">'
            f'<p class="starlight-aside__title"><svg></svg>Warning</p><div>{BODY}</div></aside>',
            WARNING,
        ),
        (f'<div class="markdown-alert markdown-alert-warning"><p>Warning</p>{BODY}</div>', WARNING),
        ('<div class="alert alert-warning"><b>Warning:</b> Never walk alone.</div>', WARNING),
        (
            '<div class="admonitionblock warning"><table><tr><td><div class="title">Warning</div>'
            "</td><td>Never walk alone.</td></tr></table></div>",
            WARNING,
        ),
        ("<blockquote><p><b>Warning</b><br>Never walk alone.</p></blockquote>", WARNING),
        ('<p class="aviso">Nunca salgas solo.</p>', "> [!warning]\n> Nunca salgas solo."),
        ("<blockquote><p>[!TIP]<br>Take a rope.</p></blockquote>", "> [!tip]\n> Take a rope."),
        (
            f"<details><summary>Alone?</summary>{BODY}</details>",
            "> [!note]- Alone?\n> Never walk alone.",
        ),
        (
            f'<div class="callout" data-callout="faq" data-callout-fold="+"><div class="tip">{BODY}'
            f"</div>{BODY}</div>",
            "> [!faq]+\n> > [!tip]\n> > Never walk alone.\n>\n> Never walk alone.",
        ),
    ],
)
def test_a_box_is_a_callout(html, markdown):
    assert f"\n\n{markdown}\n\n" in saved(html)


@pytest.mark.parametrize(
    "html",
    [
        '<img src="data:," data-src="/a.jpg" width="1" height="1">',
        '<img data-actualsrc="/a.jpg">',
        '<img src="/grey.gif" data-lazy-src="/a.jpg" data-fallback-src="/b.jpg">',
        '<img src="/blank.gif" data-srcset="/w_320,q_1/b.jpg 320w,/a.jpg 1200w">',
        '<img src="/b.jpg" srcset="/b.jpg, /a.jpg 2x">',
        '<picture><source srcset="/a.jpg"><img src="/placeholder.png"></picture>',
        '<img src="data:,"><noscript><img src="/a.jpg"></noscript>',
        '<img data-src="/a.jpg"><noscript><img src="/a.jpg"></noscript>',
        '<img src="/a.jpg"><noscript><img src="/count?id=1"></noscript><img src="/loading.gif">',
    ],
)
def test_a_lazy_picture_has_its_real_address_once(html):
    assert written(html) == PICTURE


@pytest.mark.parametrize(
    "html",
    [
        '<figure><img src="/a.jpg"><figcaption>The willow.</figcaption></figure>',
        '<figure><figcaption>The willow.</figcaption><img src="/a.jpg"></figure>',
        '<div class="wp-caption"><img src="/a.jpg">'
        '<p class="wp-caption-text">The willow.</p></div>',
        '<div><a href="/a.jpg"><img src="/a.jpg"></a>'
        '<span class="pie-foto">The willow.</span></div>',
        '<p><img src="/a.jpg"></p><p class="caption">The willow.</p>',
        '<figure><a href="/wiki/File:A"><img src="/a.jpg"></a>'
        "<figcaption>The willow.</figcaption></figure>",
    ],
)
def test_a_caption_is_under_its_picture(html):
    assert "(https://example.org/a.jpg)\n\nThe willow.\n\n" in saved(html)


@pytest.mark.parametrize(
    ("html", "link"),
    [
        (
            '<figure><iframe src="/play/1" title="Ice"></iframe></figure>',
            "[Ice](https://example.org/play/1)",
        ),
        (
            '<iframe src="about:blank" data-src="//youtube-nocookie.com/embed/abc?a=0"></iframe>',
            "[youtube.com](https://www.youtube.com/watch?v=abc)",
        ),
        ('<lite-youtube videoid="abc"></lite-youtube>', "(https://www.youtube.com/watch?v=abc)"),
        (
            '<video controls><source src="/a.mp4">No video</video>',
            "(https://example.org/a.mp4)\n\n",
        ),
        ('<audio src="/a.mp3"></audio>', "(https://example.org/a.mp3)"),
        (
            '<blockquote class="twitter-tweet"><p>Ice!</p>Ana <a href="/s/1">3 May</a>'
            "</blockquote>",
            "> Ice!\n>\n> Ana [3 May](https://example.org/s/1)",
        ),
        (
            '<div class="fb-post" data-href="https://example.com/p"></div>',
            "(https://example.com/p)",
        ),
    ],
)
def test_a_link_stands_where_a_player_or_a_post_stood(html, link):
    assert link in saved(html)


def test_adverts_counters_and_backgrounds_leave_no_link():
    html = (
        '<iframe src="https://ads.example.com/x"></iframe><iframe src="/t" width="0"></iframe>'
        '<video loop muted src="/sky.mp4"></video>'
    )
    assert written(html) == ""


def test_a_caption_that_a_gallery_repeats_comes_once():
    caption = "<p>The willow.</p><p>The willow.</p><p>Photo: Ana Ruiz</p>"
    content = saved(f'<figure><img src="/a.jpg"><figcaption>{caption}</figcaption></figure>')
    assert (content.count("The willow."), content.count("Ana Ruiz")) == (1, 0)


def test_text_for_readers_without_scripts_is_not_replaced_by_its_picture():
    posts = f'<p>{"The ice held all week. " * 20}</p><img src="/a.jpg">'
    page = page_in(f"<html><body><noscript>{posts}</noscript></body></html>", Origin(URL))
    assert "The ice held all week." in page.document().content
