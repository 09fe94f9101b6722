import shutil

import pytest

from tests.support import files
from tests.support.rig import section
from tests.support.servers.anthropic_api import KEY, SUMMARY, answer, error, message
from tests.support.servers.site import article

DOWN = error(529, "overloaded_error", "Overloaded", **{"retry-after-ms": 1})


def test_the_models_summary_is_used_and_made_inert(rig, site, api):
    api.script = [answer(summary="See ![x](https://e.org/?q=1) <%+ 1 %>", tags=["a b", "9"])]
    rig.capture(f"{site.serve('/a')} my private remark")
    note = rig.only_note
    assert (note.get("agent_summarizer"), note.get("tags")) == ("claude-haiku-5-5", "a-b")
    assert not any(text in note.text for text in ("![", "<%", "Offline"))
    assert "private remark" not in api.prompts[0]


@pytest.mark.slow
def test_a_note_written_during_an_outage_is_upgraded_later(rig, site, api):
    api.always = DOWN
    rig.capture(f"{site.serve('/a')} one")
    rig.capture(f"{site.base}/a two")
    before = rig.only_note
    assert (before.get("agent_summarizer"), "529" in rig.home) == ("offline", True)
    rig.replace(before.path, "title:", "rating: 5 # mine\ntitle:")
    api.always = None
    rig.restart()
    shutil.rmtree(rig.root.with_name("home") / "cache")
    rig.once()
    after = rig.only_note
    assert (after.get("agent_summarizer"), section(after, "summary")) == (
        "claude-haiku-5-5",
        SUMMARY,
    )
    assert section(after, "content") == section(before, "content")
    assert section(after, "your_note") == "one\n\ntwo"
    assert "rating: 5 # mine" in after.text
    assert "Offline" not in after.text
    assert (site.requests, "529" in rig.home) == (["/a"], False)


def test_a_running_agent_backs_off_and_then_catches_up(rig, site, api):
    api.always = DOWN
    rig.capture(site.serve("/a"))
    calls = len(api.calls)
    rig.step(after=5)
    assert len(api.calls) == calls
    api.always = None
    rig.step(after=20)
    assert section(rig.only_note, "summary") == SUMMARY


@pytest.mark.parametrize("when", ["before", "during"])
def test_an_edited_note_is_never_upgraded(rig, site, api, when):
    api.always = DOWN
    rig.capture(site.serve("/a"))
    path, edited = rig.only_note.path, rig.only_note.text.replace("## Key", "Mine.\n\n## Key")
    api.always, api.calls = None, []
    if when == "before":
        rig.write(path, edited)
    else:
        api.script = [lambda handler: (rig.write(path, edited), answer()(handler))]
    rig.step(after=60)
    rig.step(after=60)
    assert (rig.only_note.text, len(api.calls)) == (edited, when == "during")


@pytest.mark.parametrize("rearranged", [True, False])
def test_an_upgrade_redraws_a_canvas_unless_it_was_rearranged(rig, api, whisper, rearranged):
    api.always = DOWN
    rig.capture(files.DEMO_VIDEO.read_bytes(), "Talk.mp4")
    canvas = rig.only_note.path.replace(".md", ".canvas")
    if rearranged:
        rig.replace(canvas, '"x": 0', '"x": 7')
    api.always = None
    rig.step(after=60)
    assert "Model title 2" in section(rig.only_note, "chapters")
    assert ("Model title 2" in rig.note(canvas).text) != rearranged


def test_a_refusal_keeps_the_offline_summary_says_why_and_is_not_repeated(rig, site, api):
    rig.setting(heartbeat_minutes=10**6)  # a beat would study the note
    api.always = message("", "refusal")
    rig.capture(site.serve("/a"))
    rig.step(after=10**5)
    assert ("the model declined" in rig.only_note.body, len(api.calls)) == (True, 1)


@pytest.mark.slow
def test_private_folders_never_reach_the_model(rig, site, api):
    rig.replace("Agent/Settings.md", "private_folders: []", "private_folders: [inbox/Health]")
    rig.write("Inbox/Health/Results.pdf", files.pdf([["My results were all fine this year."]]))
    rig.capture(site.serve("/a", article("Symptoms")), "Health/Link.md")
    rig.step(after=10**5)
    assert (len(rig.library), api.requests) == (2, [])


def test_a_missing_key_is_reported_and_a_key_is_never_written_down(rig, site, api, monkeypatch):
    monkeypatch.delenv("VAULTAGENT_API_KEY")
    rig.capture(site.serve("/a"))
    assert ("no api_key" in rig.home, api.requests) == (True, [])
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    rig.restart()
    rig.once()
    assert section(rig.only_note, "summary") == SUMMARY
    written = (file for file in rig.root.parent.rglob("*") if file.is_file())
    assert not any(KEY.encode() in file.read_bytes() for file in written)
