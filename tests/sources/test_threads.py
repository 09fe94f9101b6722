import pytest

from tests.support.rig import section
from tests.support.servers.site import PROSE
from vaultagent.sources.html.content import content_of
from vaultagent.sources.html.parsing import parse

ASKED = "Why is the sheltered corner of our pond always thinner than the open water?"
FIRST = "Look for a spring under the bank, because ours keeps a hole open all winter."
REPLY = "We looked, and there is none."
SECOND = "It may be the drain from the bakery, which runs warm in the mornings."
POSTS = [("heron", ASKED), ("otter", FIRST), ("newt", REPLY), ("vole", SECOND)]
FLAT = "\n\n".join(f"**{name}**\n\n{text}" for name, text in POSTS)
NESTED = FLAT.replace(f"**newt**\n\n{REPLY}", f"> **newt**\n>\n> {REPLY}")
ESSAY = "".join(f"<p>{line}</p>" for line in PROSE)


def read(body, head=""):
    source = (
        f"<html><head><title>Thin corner</title>{head}</head><body>"
        f'<header><a href="/">Home</a> <a href="/login">Log in</a></header>{body}'
        "<footer>Made by hand.</footer></body></html>"
    )
    return content_of(parse(source), "https://example.org/t/1", "Thin corner")


def flat(post):
    return "<h1>Thin corner</h1>" + "".join(post.format(name=n, text=t) for n, t in POSTS)


def tree(opening, post, around="{}"):
    """heron asks, otter and vole answer, and newt replies to otter."""

    def one(at, replies="", level=0):
        name, text = POSTS[at]
        return post.format(name=name, text=text, replies=replies, level=level, width=40 * level)

    reply = one(2, level=1)
    first = one(1, reply) if "{replies}" in post else one(1) + reply
    return opening.format(name="heron", text=ASKED) + around.format(first + one(3))


FORUMS = {
    "discourse": '<article class="post"><div class="meta"><a href="/u/{name}">{name}</a></div>'
    '<div class="cooked"><p>{text}</p></div></article>',
    "phpbb": '<div class="post bg1"><dl class="postprofile"><dt><a class="username" '
    'href="memberlist.php?u=2">{name}</a></dt><dd class="profile-joined">Joined: 3 May 2011</dd>'
    '</dl><div class="postbody"><h3><a href="#p1">Re: Thin corner</a></h3><div class="content">'
    '{text}</div><div class="signature">Skate on, and mind the ducks.</div></div></div>',
    "xenforo": '<article class="message" data-author="{name}"><h4><a href="/members/{name}.1/">'
    '{name}</a></h4><h5 class="userTitle">Member</h5><div class="bbWrapper">{text}</div>'
    '<div class="bar">Liked by <a href="/members/coot.2/">coot</a></div></article>',
    "issues": '<div class="timeline-comment"><h3><a class="author" href="/{name}">{name}</a> '
    'commented</h3><table><tr><td class="comment-body"><p>{text}</p></td></tr></table></div>',
    "no wrapper": '<div class="post"><span class="author">{name}</span><p>{text}</p></div>',
    "spanish": '<div class="mensaje"><div class="autor">Escrito por {name}</div>'
    '<div class="texto">{text}</div><a href="/r">Responder</a></div>',
    "signed below": '<div class="post"><div class="text">{text}</div><div class="foot">'
    '<a href="/users/7/{name}">{name}</a></div></div>',
    "bare articles": '<article><header><a href="/@{name}">{name}</a></header>'
    "<p>{text}</p></article>",
    "table": '<table class="post"><tr><td class="left"><a href="member.php?u=1">{name}</a><br>'
    'Posts: 12</td><td class="right">{text}</td></tr></table>',
}
TREES = {
    "hacker news": tree(
        '<table class="fatitem"><tr><td class="subtext">4 points by <a class="hnuser" '
        'href="user?id={name}">{name}</a></td></tr><tr><td><div class="toptext">{text}</div>'
        "</td></tr></table>",
        '<tr class="athing comtr"><td><table><tr><td class="ind"><img src="s.gif" width="{width}">'
        '</td><td><div class="default"><span class="comhead"><a class="hnuser" '
        'href="user?id={name}">{name}</a></span><div class="comment"><div class="commtext c00">'
        '{text}</div><div class="reply"><a href="reply">reply</a></div></div></div></td></tr>'
        "</table></td></tr>",
        '<table class="comment-tree">{}</table>',
    ),
    "old reddit": tree(
        '<div class="thing link"><div class="entry"><p class="tagline">by <a class="author" '
        'href="/user/{name}">{name}</a></p><div class="md"><p>{text}</p></div></div></div>',
        '<div class="thing comment"><div class="entry"><p class="tagline"><a class="author" '
        'href="/user/{name}">{name}</a> 3 points</p><div class="md"><p>{text}</p></div></div>'
        '<div class="child">{replies}</div></div>',
        '<div class="commentarea"><div class="sitetable nestedlisting">{}</div></div>',
    ),
    "new reddit": tree(
        '<shreddit-post><a href="/user/{name}/">{name}</a><h1>Thin corner</h1>'
        '<div slot="text-body" class="text"><p>{text}</p></div></shreddit-post>',
        '<shreddit-comment author="{name}" depth="{level}"><div slot="commentMeta">'
        '<a href="/user/{name}/">{name}</a></div><div slot="comment" class="md"><p>{text}</p>'
        "</div>{replies}</shreddit-comment>",
    ),
    "lists": tree(
        '<h1>Thin corner</h1><div class="pregunta"><span class="autor">{name}</span>'
        "<p>{text}</p></div>",
        '<li class="respuesta"><span class="autor">{name}</span><p>{text}</p>'
        "<ul>{replies}</ul></li>",
        "<ul>{}</ul>",
    ),
    "plain names": tree(
        '<h1>Thin corner</h1><div class="comentario"><div><b>{name}</b></div>'
        '<div class="cuerpo">{text}</div></div>',
        '<div class="comentario"><div><b>{name}</b></div><div class="cuerpo">{text}</div>'
        '<div class="respuestas">{replies}</div></div>',
    ),
    "bare items": tree(
        '<ul class="comments"><li><a href="/u/{name}">{name}</a><p>{text}</p></li>',
        '<li><a href="/u/{name}">{name}</a><p>{text}</p><ul>{replies}</ul></li>',
        "{}</ul>",
    ),
    "margins": tree(
        '<h1>Thin corner</h1><div class="topic"><a href="/u/{name}">{name}</a>'
        '<div class="lead"><p>{text}</p></div></div>',
        '<div class="comment" style="margin-left: {width}px"><a href="/u/{name}">{name}</a>'
        '<div class="text">{text}</div></div>',
    ),
    "questions and answers": (
        '<h1>Thin corner</h1><div class="question">{}</div><div id="answers"><div class="answer">'
        '{}<ul class="comments-list"><li class="comment"><div class="comment-body">'
        f'<span class="comment-copy">{REPLY}</span> – <a class="comment-user" href="/users/3/newt">'
        'newt</a></div></li></ul></div><div class="answer">{}</div></div>'
    ).format(
        *(
            f'<div class="postcell"><div class="s-prose"><p>{text}</p></div><div class="'
            f'post-signature"><a href="/users/1/{name}">{name}</a> 1,204</div></div>'
            for name, text in (POSTS[0], POSTS[1], POSTS[3])
        )
    ),
}


@pytest.mark.parametrize("forum", FORUMS)
def test_each_post_is_under_its_author(forum):
    content = read(flat(FORUMS[forum]))
    assert (content.markdown, content.opened_by, content.remarks) == (FLAT, "heron", ())


@pytest.mark.parametrize("shape", TREES)
def test_replies_are_under_what_they_answer(shape):
    content = read(TREES[shape])
    assert (content.markdown, content.opened_by) == (NESTED, "heron")


def test_a_forum_that_writes_its_posts_for_readers_with_no_scripts():
    page = f"<noscript>{flat(FORUMS['discourse'])}</noscript>"
    assert read(page).markdown == FLAT
    with_picture = page.replace(REPLY, f'{REPLY}<img src="/ice.png" alt="Ice">')
    assert read(with_picture).markdown.endswith(f"ice.png)\n\n**vole**\n\n{SECOND}")


@pytest.mark.parametrize(
    ("shown", "kept"),
    [
        ('<time datetime="2024-05-03T10:00">2 hours ago</time>', "2024-05-03"),
        ("<time>3 May</time>", "3 May"),
        ("<span>el 3 de mayo de 2024</span>", "3 de mayo de 2024"),
    ],
)
def test_a_post_has_its_date(shown, kept):
    post = f'<div class="post"><div><b>{{name}}</b> {shown}</div><p>{{text}}</p></div>'
    assert read(flat(post)).markdown == FLAT.replace("**\n", f"** · {kept}\n")


def test_a_post_keeps_its_quotations_code_and_mentions():
    said = (
        '<blockquote><a href="/u/heron">heron</a> wrote: thin</blockquote>'
        '<p><a href="/u/heron">@heron</a> try this</p><pre>ice --measure</pre>'
    )
    markdown = read(flat(FORUMS["discourse"]).replace(f"<p>{FIRST}</p>", said)).markdown
    assert markdown.count("**heron**") == 1
    assert "**otter**\n\n> [heron](https://example.org/u/heron) wrote: thin" in markdown
    assert "try this\n\n```\nice --measure\n```\n\n**newt**" in markdown


def test_a_post_that_is_only_a_link_or_a_picture():
    page = flat(FORUMS["discourse"]).replace(FIRST, '<a href="/ice">this</a>')
    assert read(page.replace(REPLY, '<img src="/ice.png">')).markdown == FLAT.replace(
        FIRST, "[this](https://example.org/ice)"
    ).replace(REPLY, "![](https://example.org/ice.png)")


def test_names_and_texts_that_take_turns_in_one_list():
    entries = "".join(
        f'<dt><span class="author">{name}</span> {day} May</dt><dd class="message">{text}</dd>'
        for day, (name, text) in enumerate(POSTS, 1)
    )
    assert (
        f"**newt** · 3 May\n\n{REPLY}\n\n**vole** · 4 May" in read(f"<dl>{entries}</dl>").markdown
    )


def test_a_post_with_no_name_is_not_given_its_neighbour():
    page = flat(FORUMS["discourse"]).replace('<a href="/u/newt">newt</a>', "")
    assert read(page).markdown == FLAT.replace("newt", "?")


@pytest.mark.parametrize(
    ("control", "count"),
    [
        ('<a href="#">load more comments <span>(12 replies)</span></a>', 12),
        ("<button>Show <b>3</b> more comments</button><button>2 more replies</button>", 5),
        ("<button>41 hidden items</button>", 41),
        ('<a href="/c/9">Continue this thread</a>', 1),
        ("<button>Ver 7 respuestas más</button>", 7),
        ('<div class="mas">Cargar más comentarios</div>', 1),
    ],
)
def test_replies_that_were_not_loaded_are_remarked_on(control, count):
    content = read(flat(FORUMS["discourse"]) + control)
    assert content.markdown == FLAT
    assert f"lacks {count} or more" in content.remarks[0].render("en")


@pytest.mark.slow
def test_a_note_says_at_its_top_that_it_lacks_replies(rig):
    page = flat(FORUMS["discourse"]) + "<button>Load 9 more replies</button>"
    rig.capture(f"<html><title>Thin corner</title><body>{page}</body></html>", "Thread.html")
    (note,) = rig.library
    assert section(note, "content").strip() == FLAT
    assert "lacks 9 or more" in note.body.partition("## ")[0]


@pytest.mark.parametrize("essay", [ESSAY, f"<p>{PROSE[0]}</p>"])
@pytest.mark.parametrize(
    "comments",
    [
        tree("", FORUMS["no wrapper"].replace("post", "comment"), '<div id="comments">{}</div>'),
        tree("", FORUMS["discourse"], '<section class="comments"><h2>Comments</h2>{}</section>'),
        tree(
            "<h2>3 comentarios</h2>",
            '<li class="comentario"><b class="autor">{name}</b><p>{text}</p></li>',
            "<ol>{}</ol><button>Ver más comentarios</button>",
        ),
    ],
    ids=["plain", "members", "spanish"],
)
def test_the_comments_on_an_article_stay_out(essay, comments):
    byline = '<p class="byline">By <span class="author">Ana Ruiz</span></p>'
    content = read(f"<main><article><h1>Thin corner</h1>{byline}{essay}</article>{comments}</main>")
    assert PROSE[0] in content.markdown
    assert FIRST not in content.markdown
    assert (content.opened_by, content.remarks) == (None, ())


def test_an_index_of_articles_is_no_thread():
    entry = (
        '<article class="post"><h2><a href="/{name}">What the {name} saw</a></h2>'
        '<span class="author">{name}</span><div class="excerpt"><p>{text}</p></div></article>'
    )
    content = read(flat(entry))
    assert content.opened_by is None
    assert "[What the vole saw](https://example.org/vole)" in content.markdown
    assert SECOND in content.markdown


def test_replies_stop_moving_in_at_some_depth():
    post = '<div class="comment"><a href="/u/otter">otter</a><div class="text">Reply {}.</div>'
    markdown = read("".join(map(post.format, range(40)))).markdown
    assert markdown.endswith("\n" + "> " * 10 + "Reply 39.")
    assert markdown.count("**otter**") == 40
