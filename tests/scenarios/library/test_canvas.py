"""The canvas and the story, from captioned videos so that their words are known."""

import json
import re
from fractions import Fraction

import pytest
from lxml import html

from tests.scenarios.library.test_fuller_text import clipping
from tests.support import files, videos
from tests.support.canvas import checked_canvas, overlap
from tests.support.rig import section
from tests.support.servers.anthropic_api import SUMMARY, error
from tests.support.servers.site import PROSE, article
from vaultagent.library.views import source_canvas

HOSTILE = '<script>alert(1)</script> <%+ 1 %> ![[Secret]] <img src="http://example.com/a.png">'


def drop_talk(rig, tmp_path, seconds=24, count=3, rate=2, size=(480, 270), lines=PROSE, **tags):
    slides = [slide.drawn(size) for slide in videos.deck(2 * count)[::2]]
    pictures = videos.shown(slides, [seconds / count] * count, rate)
    file = files.media(tmp_path / "Talk.mp4", pictures=pictures, rate=rate, **tags)
    cues = [(at, at + 3.5, lines[at // 4 % len(lines)]) for at in range(0, seconds - 3, 4)]
    rig.write("Inbox/Talk.vtt", videos.vtt(cues))
    rig.write("Inbox/Talk.mp4", file.read_bytes())


@pytest.fixture(autouse=True)
def no_ocr(monkeypatch):
    monkeypatch.setenv("VAULTAGENT_READ_SCREEN", "false")


@pytest.mark.parametrize(
    "talk",
    [
        {"seconds": 15},
        {"size": (270, 480)},
        {"seconds": 3 * 3600, "count": 120, "rate": Fraction(1, 10)},
    ],
    ids=["15 seconds", "portrait", "3 hours"],
)
def test_each_chapter_is_a_group_in_order_with_its_frames_and_links(rig, tmp_path, talk):
    drop_talk(rig, tmp_path, **talk)
    rig.once()
    canvas = checked_canvas(rig.root / "Library/Talk.canvas")
    nodes, note = canvas["nodes"], rig.only_note
    groups = [node for node in nodes if node["type"] == "group"]
    assert 1 <= len(groups) == section(note, "chapters").count("### ") <= 30
    assert groups == sorted(groups, key=lambda group: (group["y"], group["x"]))
    assert [edge["toNode"] for edge in canvas["edges"]] == [group["id"] for group in groups]
    pictures = [node for node in nodes if node["type"] == "file"]
    assert {rig.root / node["file"] for node in pictures} == set(rig.root.rglob("*.jpg"))
    assert all(sum(overlap(node, group) for group in groups) == 1 for node in pictures)
    width, height = talk.get("size", (480, 270))
    assert [n["width"] / n["height"] for n in pictures] == pytest.approx(
        [width / height] * len(pictures), rel=0.03
    )
    for group in groups:
        (text,) = (n["text"] for n in nodes if n["type"] == "text" and overlap(n, group))
        assert re.search(r"\[\[Inbox/Processed/Talk\.mp4#t=\d+\|[\d:]+\]\]", text)
        assert re.search(r"\[\[Library/Talk#(\^t\d+)\|", text)[1] + "\n" in note.body
    assert (rig.root / "Inbox/Processed/Talk.vtt").exists()


def test_the_same_video_gives_the_same_canvas(rig, tmp_path):
    made = []
    for _ in range(2):
        drop_talk(rig, tmp_path)
        rig.once()
        made.append(checked_canvas(rig.root / "Library/Talk.canvas"))
        for file in [*rig.root.glob("Library/Talk.*"), *rig.root.glob("Inbox/Processed/*")]:
            file.unlink()
    assert made[0] == made[1]


@pytest.mark.slow
@pytest.mark.parametrize("rearranged", [False, True])
def test_a_models_summary_reaches_the_canvas_unless_the_owner_moved_a_card(
    rig, tmp_path, api, rearranged
):
    api.always = error(400, "invalid_request_error", "credit balance is too low")
    drop_talk(rig, tmp_path)
    rig.once()
    canvas = checked_canvas(rig.root / "Library/Talk.canvas")
    canvas["nodes"][-1]["y"] += 5 * rearranged
    saved = rig.write("Library/Talk.canvas", json.dumps(canvas)).read_text()
    api.always = None
    rig.restart()
    rig.once()
    assert "Model title 1" in section(rig.only_note, "chapters")
    assert rig.command("add", "--canvas", tmp_path / "Talk.mp4").returncode == 0
    now = (rig.root / "Library/Talk.canvas").read_text()
    assert now == saved if rearranged else SUMMARY in now and "Model title 1" in now


def test_an_article_gets_a_canvas_only_on_request(rig, site):
    sections = "".join(f"<h2>{title}</h2><p>{title} {PROSE[0]}</p>" for title in ("Clay", "Sand"))
    url = site.serve("/a", article(extra=sections))
    rig.capture(url)
    assert not list(rig.root.rglob("*.canvas"))
    rig.capture(f"---\ncanvas: true\n---\n{url}", "Again.md")
    nodes = checked_canvas(rig.root / "Library/Soil primer.canvas")["nodes"]
    assert [n["label"] for n in nodes if "label" in n] == ["1 · Opening", "2 · Clay", "3 · Sand"]
    assert any("[[Library/Soil primer#Sand|" in node.get("text", "") for node in nodes)
    assert site.requests == ["/a"]


def test_the_story_holds_its_frames_and_words_and_loads_nothing(rig, tmp_path):
    spoken = HOSTILE.replace("<", "&lt;")
    drop_talk(rig, tmp_path, lines=(*PROSE[:2], spoken), title=f"Talk {HOSTILE}", artist=HOSTILE)
    done = rig.command("add", "--story", rig.root / "Inbox/Talk.mp4")
    assert done.stdout == f"{rig.root / rig.only_note.path}\n"
    (story,) = rig.root.glob("Library/*.html")
    page = html.parse(story).getroot()
    assert [image.get("src")[:27] for image in page.iter("img")] == [
        "data:image/jpeg;base64,/9j/"
    ] * 3
    assert not page.xpath("//script|//link|//iframe|//@*[starts-with(., 'http')]")
    assert "default-src 'none'" in page.xpath("//meta[@http-equiv]/@content")[0]
    assert PROSE[1] in page.text_content()
    assert "<script>alert(1)</script>" in page.find(".//main").text_content()
    canvas = checked_canvas(story.with_suffix(".canvas"))
    shown = " ".join(node.get("text", node.get("label", "")) for node in canvas["nodes"])
    assert not re.search(r"<%|<script|<img|!\[\[", shown)


def test_a_story_can_be_asked_for_later_without_the_video(rig, site, tmp_path):
    drop_talk(rig, tmp_path)
    site.serve("/v.mp4", (rig.root / "Inbox/Talk.mp4").read_bytes(), "video/mp4")
    for file in rig.root.glob("Inbox/Talk.*"):
        file.unlink()
    rig.capture(f"{site.base}/v.mp4")
    site.routes.clear()
    rig.capture(f"---\nstory: true\n---\n{site.base}/v.mp4", "Again.md")
    assert (rig.root / rig.only_note.path).with_suffix(".html").read_text().count("<img") == 3


def test_a_silent_video_is_told_by_its_frames_and_their_text(rig, tmp_path, monkeypatch):
    monkeypatch.delenv("VAULTAGENT_READ_SCREEN")
    slides = [
        videos.Slide(title, (line,)).drawn()
        for title, line in [
            ("Clay soil", "Holds water"),
            ("Sandy soil", "Drains quickly"),
            ("Good loam", "Has both"),
        ]
    ]
    file = files.media(tmp_path / "Mute.mp4", pictures=videos.shown(slides, [4] * 3))
    rig.capture(file.read_bytes(), "Mute.mp4")
    assert "no audio" in rig.only_note.body
    assert "[00:04] Sandy soil · Drains quickly" in section(rig.only_note, "screen")
    nodes = checked_canvas(rig.root / "Library/Mute.canvas")["nodes"]
    labels = [node["label"] for node in nodes if "label" in node]
    assert labels == ["00:00 · Clay soil", "00:04 · Sandy soil", "00:08 · Good loam"]
    assert sum(node["type"] == "file" for node in nodes) == 3


@pytest.mark.slow
@pytest.mark.parametrize("rearranged", [False, True])
@pytest.mark.parametrize("asked_again", [False, True])
def test_a_canvas_in_another_layout_is_drawn_again_unless_it_was_changed(
    rig, monkeypatch, asked_again, rearranged
):
    url = "http://127.0.0.1:9/ice"
    with monkeypatch.context() as earlier:
        earlier.setattr(source_canvas, "_SIDE_WIDTH", 555)
        rig.capture(clipping(url, PROSE[:2], more="canvas: true\n"))
    canvas = rig.only_note.path.replace(".md", ".canvas")
    if rearranged:
        rig.replace(canvas, '"x": 0', '"x": 7')
    again = f"---\ncanvas: true\n---\n{url}" if asked_again else clipping(url, PROSE)
    rig.capture(again, "Again.md")
    assert ('"width": 555' in rig.note(canvas).text) == rearranged
