"""A stub is saved first, and the whole article comes later."""

import shutil

import pytest

from tests.support.rig import section
from tests.support.servers.site import PROSE, article

NOTICE = "Subscribe to continue reading."
STUB = (*PROSE[:3], "Digging too often destroys the fungal threads that…", NOTICE)


def clipping(url, paragraphs=PROSE, more=""):
    head = f"title: Clipped\nsource: {url}\nauthor: Ana Ruiz\ntags: [clippings]\n{more}"
    return f"---\n{head}---\n" + "\n\n".join(paragraphs)


@pytest.fixture
def url(rig, site):
    url = site.serve("/a", article(prose=STUB))
    rig.capture(f"{url} my words")
    assert NOTICE in section(rig.only_note, "content")
    return url


def edit_content(rig, old, new):
    head, heading, content = rig.only_note.text.partition("## Content")
    assert old in content
    rig.write(rig.only_note.path, head + heading + content.replace(old, new))


def forget_what_was_written(rig):
    rig.restart()
    shutil.rmtree(rig.root.with_name("home") / "cache")


@pytest.mark.parametrize("cached", [True, False])
def test_the_fuller_text_replaces_the_stub_and_the_owners_additions_stay(rig, site, url, cached):
    before = rig.only_note
    rig.replace(before.path, "title:", "rating: 5 # mine\ntitle:")
    rig.replace(before.path, "## Content", "## Plans\n\nTry it in May.\n\n## Content")
    rig.replace(before.path, "## Summary\n\n", "## Summary\n\nI doubt all this.\n\n")
    edit_content(rig, "like a sponge", "==like a sponge==")
    edit_content(rig, PROSE[1], f"{PROSE[1]} ^worms\n\nAsk [[Ben]] about worms.")
    edit_content(rig, "fungal threads", "==fungal threads==")
    edit_content(rig, NOTICE, f"{NOTICE}\n\n## Afterthought\n\nLast words.")
    if not cached:
        forget_what_was_written(rig)
    rig.capture(clipping(url), "Full.md")
    note = rig.only_note
    assert section(note, "content").split("\n\n") == [
        PROSE[0].replace("like a sponge", "==like a sponge=="),
        f"{PROSE[1]} ^worms",
        "Ask [[Ben]] about worms.",
        PROSE[2],
        PROSE[3].replace("fungal threads", "==fungal threads=="),
        *PROSE[4:],
    ]
    assert (note.path, note.get("title"), note.get("author")) == (
        before.path,
        "Soil primer",
        "Ana Ruiz",
    )
    for kept in (
        "rating: 5 # mine",
        "## Plans\n\nTry it in May.",
        "## Afterthought\n\nLast words.",
    ):
        assert kept in note.text
    assert section(note, "your_note") == "my words"
    assert section(note, "summary").endswith("\n\nI doubt all this.")
    assert any(line in section(note, "summary") + section(note, "key_points") for line in PROSE[4:])
    assert NOTICE not in note.body and note.text.count("Offline summary") == 1
    assert (site.requests, rig.queue) == (["/a"], [])


@pytest.mark.slow
def test_a_paragraph_that_the_owner_rewrote_or_deleted_does_not_come_back(rig, url):
    edit_content(rig, PROSE[0], "Good soil is a sponge.")
    edit_content(rig, PROSE[2] + "\n\n", "")
    rig.capture(clipping(url, PROSE[:6]), "Fuller.md")
    rig.capture(clipping(url), "Fullest.md")
    kept = ["Good soil is a sponge.", PROSE[1], *PROSE[3:]]
    assert section(rig.only_note, "content").split("\n\n") == kept


@pytest.mark.slow
def test_a_shorter_or_equal_text_is_only_mentioned(rig, url):
    rig.capture(clipping(url), "Full.md")
    edit_content(rig, "\n\n".join(PROSE[2:]), "")
    content = section(rig.only_note, "content")
    rig.capture(clipping(url, STUB), "Stub.md")
    rig.capture(clipping(url, ["By Ana", *PROSE]), "Again.md")
    assert section(rig.only_note, "content") == content
    assert "[[Stub]]" in section(rig.only_note, "your_note")


@pytest.mark.parametrize("full", ["A", "Z"])
def test_of_two_clippings_that_arrive_together_the_fuller_is_used(rig, site, full):
    rig.write(f"Inbox/{full}.md", clipping(f"{site.base}/a"))
    rig.capture(clipping(f"{site.base}/a", STUB), "M.md")
    assert section(rig.only_note, "content") == "\n\n".join(PROSE)


def test_a_clipping_that_is_overwritten_in_the_inbox_is_read_again(rig, site):
    for paragraphs in (STUB, PROSE):
        rig.write("Inbox/Clip.md", clipping(f"{site.base}/a", paragraphs))
        rig.settle()
    assert section(rig.only_note, "content") == "\n\n".join(PROSE)


@pytest.mark.slow
def test_a_saved_page_replaces_the_stub_of_the_link_that_it_names(rig, url):
    head = f'<link rel="canonical" href="{url}">'
    rig.capture(article(head=head), "Saved.html")
    assert section(rig.only_note, "content") == "\n\n".join(PROSE)
    other = [f"Tomatoes number {n} ripen late when nights are cold and wet." for n in range(30)]
    rig.capture(article("Tomatoes", head=head, prose=other), "Other.html")
    assert [PROSE[7] in note.body for note in rig.library] == [True, False]


def test_a_private_clipping_never_goes_into_a_public_note(rig, url):
    before = rig.only_note.text
    rig.capture(clipping(url, more="agent_private: true\n"), "Full.md")
    assert PROSE[7] not in rig.only_note.text and "Full" not in rig.only_note.text
    assert section(rig.only_note, "content") in before


@pytest.mark.slow
def test_the_model_summarises_the_fuller_text_unless_the_note_is_private(rig, site, api):
    url = site.serve("/a", article(prose=STUB))
    rig.capture(url)
    rig.capture(clipping(url, PROSE[:6]), "Fuller.md")
    assert PROSE[5] in api.prompts[-1] and "Offline" not in rig.only_note.text
    assert "\n" not in section(rig.only_note, "summary")
    rig.replace(rig.only_note.path, "title:", "agent_private: true\ntitle:")
    rig.capture(clipping(url), "Fullest.md")
    assert PROSE[7] in rig.only_note.body and PROSE[7] not in "".join(api.prompts)
