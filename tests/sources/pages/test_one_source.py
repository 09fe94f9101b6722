"""Which links and files are one source, and what a note says that it lacks."""

import pytest

from tests.support.rig import section
from tests.support.servers.site import PROSE, article

pytestmark = pytest.mark.slow

NEXT = '<link rel="next" href="/ice/page/2">'


def clipping(url, prose=PROSE, title="Ice"):
    return f'---\ntitle: {title}\nsource: "{url}"\ntags: [clippings]\n---\n' + "\n\n".join(prose)


def test_two_clipped_mails_are_two_notes(rig):
    links = [f"http://127.0.0.1:9/mail/#inbox/{name}" for name in "AB"]
    rig.capture(clipping(links[0], PROSE[:4], "A"), "A.md")
    rig.capture(clipping(links[1], PROSE[4:], "B"), "B.md")
    assert [note.get("source") for note in rig.library] == links


def test_a_note_stored_without_its_route_is_found_by_its_text(rig):
    rig.capture(clipping("http://127.0.0.1:9/mail/"), "A.md")
    rig.capture(clipping("http://127.0.0.1:9/mail/#inbox/A"), "B.md")
    assert len(rig.library) == 1


def test_links_that_meet_one_notice_wait_and_become_two_articles(rig, site):
    site.serve("/n", article("Not available in your region"))
    rig.capture("\n".join(site.redirect(link, "/n") for link in ("/one", "/two")))
    assert not rig.library
    assert [note.get("agent_status") for note in rig.queue] == ["waiting", "waiting"]
    site.serve("/one", article("One"))
    site.serve("/two", article("Two"))
    rig.clock.advance(3600)
    rig.once()
    assert [note.get("title") for note in rig.library] == ["One", "Two"]


def test_a_wrapper_and_its_target_are_one_note(rig, site):
    target = site.serve("/b")
    rig.capture(site.serve("/w", '<script>location.replace("/b")</script>'))
    rig.capture(target)
    assert section(rig.only_note, "content") == "\n\n".join(PROSE)


def test_a_saved_page_keeps_its_address_and_its_file_and_fetches_nothing(rig, site):
    head = f'<link rel="canonical" href="{site.base}/ice?utm_source=x">{NEXT}'
    rig.capture(article(head=head), "Saved.html")
    assert not site.requests
    rig.capture(f"{site.base}/ice again")
    note = rig.only_note
    assert (note.get("source"), note.original) == (f"{site.base}/ice", "Inbox/Processed/Saved.html")
    assert note.body.startswith("> [!warning] The source goes on in later pages")


def test_later_pages_are_joined_and_one_that_fails_is_named(rig, site):
    second = article(head=NEXT.replace("2", "3"), prose=PROSE[4:])
    site.serve("/ice/page/2", second)
    rig.capture(site.serve("/ice", article(head=NEXT, prose=PROSE[:4])))
    assert section(rig.only_note, "content") == "\n\n".join(PROSE)
    assert "Page 3 and any after it are missing. The site answered HTTP 404" in rig.only_note.body


@pytest.mark.parametrize(("language", "word"), [("en", "paywall"), ("es", "muro de pago")])
def test_a_stubs_remark_goes_when_the_whole_text_comes(rig, site, language, word):
    rig.setting(language=language)
    stub = article(prose=[*PROSE[:5], "Subscribe to continue reading."])
    rig.capture(site.serve("/ice", stub))
    assert word in rig.only_note.body.partition("\n")[0]
    rig.replace(rig.only_note.path, "> [!warning]", "> [!warning] Ask Ana\n\n> [!warning]")
    rig.capture(clipping(f"{site.base}/ice"), "Whole.md")
    assert PROSE[7] in rig.only_note.body and word not in rig.only_note.body
    assert rig.only_note.body.startswith("> [!warning] Ask Ana\n")
