"""Sources, words and files that look alike and must be kept apart."""

import pytest

from tests.support import files, videos
from tests.support.rig import section
from tests.support.servers.site import PROSE, article


@pytest.fixture(autouse=True)
def no_ocr(monkeypatch):
    monkeypatch.setenv("VAULTAGENT_READ_SCREEN", "false")


@pytest.fixture
def film(tmp_path):
    def made(number):
        slide = videos.deck(4)[number].drawn((480, 270))
        return files.media(tmp_path / "v.mp4", pictures=videos.shown([slide], [6])).read_bytes()

    return made


def saying(text):
    return videos.vtt([(1, 4, text)])


@pytest.mark.parametrize(("path", "reason"), [("/signin.html", "login"), ("/404", "not found")])
def test_links_that_are_sent_to_one_dead_end_each_fail(rig, site, path, reason):
    site.serve(path, f"<title>Welcome</title><article><p>{PROSE[0]}</p></article>")
    rig.capture("\n".join(site.redirect(link, path) for link in ("/one", "/two")))
    assert not rig.library
    assert [reason in note.get("agent_error") for note in rig.queue] == [True, True]


def test_a_template_with_empty_properties_is_not_a_clipping(rig, site):
    head = f"title: T\nsource: {site.serve('/a')}\nauthor:\ncreated: 2031-04-05\ndescription:"
    rig.capture(f"---\n{head}\n---\nRead this before Friday for Ana.")
    assert section(rig.only_note, "your_note") == "Read this before Friday for Ana."
    assert PROSE[0] in section(rig.only_note, "content")


def test_a_later_clipping_is_linked_from_the_note(rig, site):
    rig.capture(site.serve("/a"))
    rig.capture(f"---\nsource: {site.base}/a\ntags: [clippings]\n---\n{PROSE[1]}", "Later.md")
    assert section(rig.only_note, "your_note") == "Clipped too: [[Later]]"


def test_editing_one_note_keeps_the_same_words_from_another(rig, site):
    for name in "AB":
        rig.write(f"Inbox/{name}.md", f"{site.serve('/a')}\n\ngood")
    rig.settle()
    rig.replace("Inbox/B.md", "good", "bad after all")
    rig.settle()
    assert section(rig.only_note, "your_note") == "good\n\nbad after all"


def test_a_saved_page_and_its_folder_are_one_source(rig):
    rig.write("Inbox/page_files/frame.html", article("Advert"))
    rig.write("Inbox/page_files/a.css", "p {}")
    rig.capture(article(), "page.html")
    assert rig.only_note.get("title") == "Soil primer"
    assert (rig.root / "Inbox/Processed/page_files/a.css").exists()
    assert "Needs you" not in rig.home


def test_each_recording_gets_its_own_full_captions(rig, film):
    rig.write("Inbox/Talk.2.mp4", film(2))
    rig.write("Inbox/Talk.2.vtt", saying("Second part."))
    rig.write("Inbox/Talk.en.forced.vtt", saying("Only a sign."))
    rig.write("Inbox/Talk.en.vtt", saying("First part."))
    rig.write("Inbox/Alone.vtt", saying("Nobody's."))
    rig.write("Inbox/Broken.srt", "not captions")
    rig.capture(film(0), "Talk.mp4")
    said = {note.get("title"): section(note, "transcript") for note in rig.library}
    assert said == {"Talk": "[00:01] First part. ^t1", "Talk.2": "[00:01] Second part. ^t1"}
    assert "Alone.vtt]]: These captions are waiting" in rig.home
    assert "Broken.srt]]: No captions" in rig.home


def test_a_canvas_links_to_its_own_file_when_a_name_is_used_twice(rig, film):
    rig.capture(film(0), "video.mp4")
    rig.capture(film(2), "video.mp4")
    for name in ("video", "video 2"):
        assert f"[[Inbox/Processed/{name}.mp4|" in rig.note(f"Library/{name}.canvas").text


@pytest.mark.parametrize("changed", [False, True])
def test_reading_afresh_redraws_the_canvas_unless_the_owner_changed_it(rig, film, changed):
    rig.write("Inbox/Talk.vtt", saying(PROSE[0]))
    rig.capture(film(0), "Talk.mp4")
    (rig.root / "Library/Talk.md").unlink()
    if changed:
        rig.replace("Library/Talk.canvas", '"x": 0', '"x": 9')
    rig.write("Inbox/Talk.vtt", saying(PROSE[1]))
    rig.capture(film(0), "Talk.mp4")
    assert PROSE[0 if changed else 1] in rig.note("Library/Talk.canvas").text
