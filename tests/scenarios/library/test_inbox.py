import shutil
import unicodedata

import pytest

from tests.support import files
from tests.support.rig import section, snapshot
from tests.support.servers.site import PROSE, article

CLIPPING = """---
title: "Soil: clipped"
source: "{}"
author:
  - "[[Ana Ruiz]]"
published: 2024-05-06
created: 2024-06-01
description:
tags:
  - "clippings"
---
{}

See [another page]({}/other) and <%+ 1 %>.
"""


def test_a_link_becomes_a_note_with_the_designed_shape(rig, site):
    head = '<meta name="author" content="Ana Ruiz"><meta name="description" content="On soil.">'
    url = site.serve("/soil", article("Soil: a primer", head=head))
    rig.capture(f"For [[Garden]] {url}?utm_source=feed#top")
    note = rig.only_note
    assert note.path == "Library/Soil - a primer.md"
    assert note.properties == {
        "title": "Soil: a primer",
        "source": url,
        "author": ["Ana Ruiz"],
        "created": rig.clock.now().date().isoformat(),
        "description": "On soil.",
        "agent_kind": "article",
        "agent_summarizer": "offline",
    }
    headings = [line for line in note.body.splitlines() if line.startswith("#")]
    assert headings == ["## Summary", "## Key points", "## Your note", "## Content"]
    assert (section(note, "your_note"), section(note, "content")) == (
        "For [[Garden]]",
        "\n\n".join(PROSE),
    )
    assert "Offline summary" in note.body


@pytest.mark.parametrize(
    ("name", "codec"), [("A.TXT", "utf-16"), ("Sub/folder/A.MD", "cp1252"), ("A.md", "utf-8-sig")]
)
def test_any_saved_form_gives_the_same_note_and_keeps_its_bytes(rig, site, name, codec):
    raw = f"---\r\nsource: {site.serve('/a')}\r\nd: {{{{date}}}}\r\n---\r\nAño “uno”\r\n".encode(
        codec
    )
    rig.capture(raw, name)
    assert section(rig.only_note, "your_note") == "Año “uno”"
    assert (rig.root / "Inbox/Processed" / name).read_bytes() == raw


def test_a_link_starts_after_the_settle_and_its_file_moves_after_ten_quiet_minutes(rig, site):
    url = site.serve("/a")
    rig.step()
    for text in (url[:12], url[:-1], f"{url} whole"):
        file = rig.write("Inbox/A.md", text)
        rig.step(after=0.3)
    rig.step(after=1.9)
    assert not site.requests
    rig.step(after=0.2)
    assert (site.requests, section(rig.only_note, "your_note")) == (["/a"], "whole")
    rig.step(after=590)
    assert file.exists()
    rig.step(after=10)
    assert not file.exists()
    assert rig.note("Inbox/Processed/A.md").text == f"{url} whole"


@pytest.mark.parametrize("status", [404, 503])
def test_a_half_typed_link_leaves_no_failure(rig, site, status):
    rig.write("Inbox/A.md", site.serve("/so", status=status))
    rig.settle()
    assert len(rig.queue) == 1
    rig.write("Inbox/A.md", site.serve("/soil"))
    rig.settle()
    assert rig.only_note.get("source").endswith("/soil")
    assert "Needs you" not in rig.home


@pytest.mark.slow
def test_your_note_catches_up_across_a_rename_and_a_restart(rig, site):
    url = site.serve("/a")
    for text in (url, f"{url} good", f"{url} good on\nworms"):
        file = rig.write("Inbox/Untitled.md", text)
        rig.settle()
    file.rename(rig.root / "Inbox/Worms.md").write_text(f"{url} bad on\nworms")
    rig.restart()
    shutil.rmtree(rig.root.with_name("home") / "cache")
    rig.settle()
    assert (section(rig.only_note, "your_note"), site.requests) == ("bad on\nworms", ["/a"])


def test_catching_up_never_overwrites_the_owners_edit(rig, site):
    rig.write("Inbox/A.md", f"{site.serve('/a')} first thought")
    rig.settle()
    rig.replace(rig.only_note.path, "first thought", "my edit")
    rig.write("Inbox/A.md", f"{site.base}/a first thought, and more")
    rig.settle()
    assert section(rig.only_note, "your_note") == "my edit\n\nfirst thought, and more"


def test_the_same_source_gives_one_note_with_every_comment(rig, site):
    rig.capture(f"{site.serve('/a')} one")
    rig.capture(f"{site.base}/a/?fbclid=1 two")
    rig.capture(f"{site.redirect('/short', '/a')} three")
    rig.capture(f"{site.base}/short three")
    assert section(rig.only_note, "your_note") == "one\n\ntwo\n\nthree"
    assert site.requests == ["/a", "/short", "/a"]
    assert len(rig.notes("Inbox/Processed")) == 4


def test_a_note_that_the_owner_moved_or_deleted_is_not_made_again(rig, site):
    rig.write("Inbox/A.md", f"{site.serve('/a')}\n{site.serve('/b', article('Second'))}")
    rig.settle()
    (rig.root / "Library/Second.md").unlink()
    moved = (rig.root / "Library/Soil primer.md").rename(rig.root / "Mine.md")
    before = moved.read_bytes()
    rig.restart()
    rig.capture(f"{site.base}/a again")
    assert (rig.library, rig.queue, len(site.requests)) == ([], [], 2)
    assert moved.read_bytes() == before
    assert "Your words were not added to Mine.md" in rig.home


def test_two_sources_with_one_title_get_two_notes_and_shadow_none_of_the_owners(rig, site):
    rig.write(unicodedata.normalize("NFD", "Notes/AÑO.md"), "Mine")
    rig.capture("\n".join(site.serve(path, article("Año")) for path in ("/a", "/b")))
    assert [note.path for note in rig.library] == ["Library/Año 2.md", "Library/Año 3.md"]


def test_a_clipping_is_summarised_without_fetching(rig, site):
    rig.capture(CLIPPING.format(f"{site.base}/a", "\n\n".join(PROSE), site.base))
    note = rig.only_note
    assert (note.get("title"), note.get("author"), note.get("tags")) == (
        "Soil: clipped",
        "Ana Ruiz",
        "clippings",
    )
    assert section(note, "summary")
    assert "< %+ 1" in section(note, "content")
    assert not site.requests


def test_a_clipping_rescues_a_link_that_hit_a_wall(rig, site):
    url = site.serve("/a", "<p>We use cookies. Accept all to continue.</p>")
    rig.capture(f"{url} my words")
    assert "cookie" in rig.only_failure
    rig.capture(CLIPPING.format(url, PROSE[0], site.base))
    assert section(rig.only_note, "your_note") == "my words"


@pytest.mark.slow
def test_what_is_not_a_capture_stays_and_a_second_pass_writes_nothing(rig, site):
    url = site.serve("/a")
    staying = {
        "Empty.md": "",
        "Job.sync-conflict-20310405-081500-ABCDEFG.md": url,
        "Job (Conflicted copy phone 203104050815).md": url,
        ".Plan.md.icloud": "placeholder",
        "Sheet.xlsx": "cells",
        "Binary.md": bytes(range(256)),
        "Huge.md": url + " " * 10_000_001,
        "Film.mp4.crdownload": "half",
        "Voice/Memo.txt": "a message",
    }
    for name, content in staying.items():
        rig.write(f"Inbox/{name}", content)
    rig.capture(f"{site.serve('/b')}\n{site.base}/gone")
    assert sorted(site.requests) == ["/b", "/gone"]
    assert all((rig.root / "Inbox" / name).exists() for name in staying)
    for words in (
        "sync-conflict",
        "Conflicted copy",
        "iCloud",
        "Sheet.xlsx",
        "not hold text",
        "10 MB",
        "404",
    ):
        assert words in rig.home
    before = snapshot(rig.root)
    rig.restart()
    shutil.rmtree(rig.root.with_name("home") / "cache")
    rig.once()
    assert snapshot(rig.root) == before
    assert len(site.requests) == 2


def test_what_the_owner_types_on_home_is_kept(rig, site):
    rig.capture(f"{site.base}/gone")
    rig.replace("Agent/Home.md", "## Needs you", "## Needs you\nMy remark")
    (rig.root / rig.queue[0].path).unlink()
    rig.once()
    assert "My remark" in rig.home


def test_a_vault_that_vanishes_pauses_everything_until_it_returns(rig, site):
    rig.write("Inbox/A.md", site.serve("/a"))
    rig.step()
    away = rig.root.rename(rig.root.with_name("away"))
    rig.step(after=3)
    rig.step(after=3)
    assert (rig.root.exists(), site.requests) == (False, [])
    assert sum("Paused" in line for line in rig.told) == 1
    away.rename(rig.root)
    rig.settle()
    assert rig.only_note


def test_a_hostile_page_is_inert_everywhere(rig, site):
    extra = (
        "<p>Try &lt;%+ 1+1 %&gt; and [[Secret]] and <code>$= dv.x()</code> in the soil today.</p>"
        '<pre><code class="language-dataviewjs">dv.y()</code></pre><iframe src="/f"></iframe>'
    )
    rig.capture(site.serve("/a", article("../../x &lt;%* 1 %&gt; [[y]]", extra)))
    note = rig.only_note
    assert not any(text in note.text for text in ("<%", "[[", "`$=", "```dataviewjs", "<iframe"))
    assert "dv.y()" in note.text


@pytest.mark.parametrize("saving", [True, False])
def test_images_are_links_unless_saved(rig, site, monkeypatch, saving):
    monkeypatch.setenv("VAULTAGENT_SAVE_IMAGES", str(saving))
    site.serve("/good.png", files.png(), "image/png")
    site.serve("/bad.png", "<svg onload=x>", "image/png")
    rig.capture(site.serve("/a", article(extra='<img src="/good.png"><img src="/bad.png">')))
    content, saved = section(rig.only_note, "content"), list(rig.root.glob("Library/Attachments/*"))
    assert f"[🖼]({site.base}/bad.png)" in content
    if saving:
        assert [file.read_bytes() for file in saved] == [files.png()]
        assert f"![[Library/Attachments/{saved[0].name}]]" in content
    else:
        assert (saved, site.requests) == ([], ["/a"])


def test_plain_text_a_forwarding_page_and_an_unreadable_type(rig, site):
    site.serve("/notes.txt", "\n\n".join(PROSE), "text/plain")
    rig.capture(site.serve("/go", '<meta http-equiv="refresh" content="0; url=/notes.txt">'))
    assert section(rig.only_note, "content") == "\n\n".join(PROSE)
    rig.capture(site.serve("/a.zip", b"PK\3\4", "application/zip"))
    assert "application/zip" in rig.queue[0].get("agent_error")
