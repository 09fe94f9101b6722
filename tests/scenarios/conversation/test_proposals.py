"""What is approved is what is written: once, or the owner is told why not."""

import json
import re

import pytest

from tests.support.servers.anthropic_api import using
from vaultagent.brain.model import Call
from vaultagent.core.cache import digest
from vaultagent.core.wording import say
from vaultagent.mind.tools import approvals
from vaultagent.mind.tools.registry import PROPOSABLE, TOOLS, Toolbox
from vaultagent.mind.turn.proposals import call_checksum
from vaultagent.mind.turn.turn import Turn

RENT = "- [x] pay rent #home ==soon== [[Plan]]"
OWNER = "Agent/Knowledge/About my owner.md"


def run(rig, tool, outside=True, key="k", **arguments):
    turn = Turn(rig.agent.kit, key, outside=outside)
    return Toolbox(turn, list(TOOLS)).run(Call("", tool, arguments))


def proposed(rig, tool, **arguments):
    before = rig.notes("Agent/Proposals")
    result = run(rig, tool, **arguments)
    assert not result.failed, result.text
    (note,) = (one for one in rig.notes("Agent/Proposals") if one not in before)
    assert shown(note.body) == shown(result.text)
    return note


def shown(text):
    return re.search(r"(?ms)^(`{3,})diff\n(.*?)\n\1$", text)[2].split("\n")


def approve(rig, note):
    rig.agent.kit.proposals.tick(note)
    approvals.carry_out(rig.agent.kit)
    return rig.note(note.path).get("agent_status")


def stored_call(rig, box=" ", status="open", **call):
    """A proposal as the first release wrote it."""
    path, text = "Agent/Proposals/Edit a note 1.md", json.dumps(call, indent=2)
    body = f"- [{box}] Approve: Edit a note\n\nWhy.\n\n```json\n{text}\n```\n\n%%from e-1%%\n"
    rig.write(path, f"---\nagent_status: {status}\nagent_origin: outside\n---\n{body}")
    return path, digest(path, text)


@pytest.mark.parametrize("language", ["en", "es"])
def test_every_tool_that_can_be_a_proposal_writes_what_it_showed(rig, site, monkeypatch, language):
    monkeypatch.setenv("VAULTAGENT_ALLOW_WEB", "true")
    rig.setting(language=language)
    rig.write("Bills.md", "May.\n")
    item = rig.agent.kit.agenda.add("place", "The safe opens with *4417#", None, "k")
    calls = {
        "edit_note": {"note": "Bills", "new": RENT},
        "revise": {"note": "About my owner", "add": "Dials *4417# for ==12*34== #home"},
        "nudge_personality": {"trait": "openness", "direction": "up"},
        "set_interests": {"interests": ["soil", "no", "a: b"]},
        "change_body": {"part": "core", "value": "#3355FF"},
        "agenda_close": {"note": item},
        **{
            name: {"url": site.serve(f"/{name}")} for name in ("capture_link", "check_url", "fetch")
        },
    }
    assert calls.keys() == set(PROPOSABLE)
    for tool, arguments in calls.items():
        note = proposed(rig, tool, **arguments)
        assert say(f"propose.{tool}", language) in note.body and "{" not in note.text
        lines, path = shown(note.body), note.get("agent_path")
        before = rig.note(path).text.split("\n") if path else []
        assert not site.requests or tool == "fetch"
        assert approve(rig, note) == "done"
        if path:
            after = rig.note(path).text.split("\n")
            assert f"[[{path.removesuffix('.md')}]]" in note.body
            taken = [f"- {line}" for line in before if line not in after]
            assert lines == taken + [f"+ {line}" for line in after if line not in before]
        else:
            assert lines == [f"+ {arguments['url']}"]
        assert shown(rig.agent.kit.proposals.for_chat(note)) == lines
    assert site.requests == ["/check_url"] and len(rig.queue) == 2
    assert ("is up" in rig.text_in("Agent/Outbox")) == (language == "en")


def test_no_other_tool_asks_for_approval_after_outside_text(rig):
    rig.write("Plan.md", "Save.")
    calls = {
        "remember": {"text": "Clay."},
        "write_note": {"title": "List", "text": RENT},
        "intend": {"goal": "Learn clay."},
        "agenda_add": {"kind": "place", "text": "Key in the pot"},
        "wake_me": {"when": "in 2 hours", "reason": "Dough"},
        "tell_owner": {"text": "The dough has risen."},
    }
    assert calls.keys() == {name for name, tool in TOOLS.items() if tool.reach == "own notes"}
    assert not [name for name, call in calls.items() if run(rig, name, **call).failed]
    assert not rig.notes("Agent/Proposals")
    assert rig.note("Agent/Notes/List.md").body == calls["write_note"]["text"] + "\n"


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("- [ ] a  \n", "", RENT, f"- [ ] a  \n{RENT}\n"),
        ("Mine.  \n\n\n", "", "  indented\n", "Mine.  \n\n\n  indented\n"),
        ("", "", "> [!tip]\n> $a_1$[^1]", "> [!tip]\n> $a_1$[^1]\n"),
        ("a\n- [ ] pay rent\nb", "- [ ] pay rent", RENT, f"a\n{RENT}\nb"),
        ("a\nb\nc\n", "b\n", "", "a\nc\n"),
        ("a\nb\nc\n", "b\n", "B ", "a\nB c\n"),
        ("a\r\n\tb\r\n", "\tb", "\tb\n\t\tc", "a\r\n\tb\r\n\t\tc\r\n"),
        (
            "= <% a %>\u202e\nb\n",
            "= <% a %>\u202e\nb",
            "= <% a %>\u202e\nc",
            "= <% a %>\u202e\nc\n",
        ),
        ("May <%+ a %> <\u200b%\n", "May", "June", "June <%+ a %> <\u200b%\n"),
        ("a\n", "a", "<%+ 1 %> ![b](https://e.org/i)", "< %+ 1 %> [b](https://e.org/i)\n"),
        ("a\n", "", "```py\nm = [[1, 2]]\n```", "a\n\n```py\nm = [[1, 2]]\n```\n"),
    ],
)
def test_an_edit_writes_these_bytes(rig, before, old, new, after):
    file = rig.write("Bills.md", before)
    note = proposed(rig, "edit_note", note="Bills", old=old, new=new)
    assert "<%" not in note.text and not shown(note.body)[0].lstrip().startswith("=")
    assert ("leads to no note: Plan." in note.body) == (new == RENT)
    assert file.read_bytes() == before.encode()
    assert (approve(rig, note), file.read_bytes()) == ("done", after.encode())


def test_an_edit_inside_code_that_runs_is_refused(rig):
    rig.write("Bills.md", "```dataviewjs\ndv.list(a)\n```\n")
    result = run(rig, "edit_note", note="Bills", old="dv.list(a)", new="fetch(a)")
    assert result.failed and "code that runs" in result.text and not rig.notes("Agent/Proposals")


def test_only_its_own_box_approves_and_the_owner_may_reword_it(rig):
    file = rig.write("Bills.md", "[x] May\n[ ] June\n")
    note = proposed(rig, "edit_note", note="Bills", old="[x] May\n[ ] June", new="- [ ] July")
    approvals.carry_out(rig.agent.kit)
    assert rig.note(note.path).get("agent_status") == "open"
    rig.replace(note.path, "July", "August")
    rig.write("Bills.md", "New.\n[x] May\n[ ] June\n")
    rig.agent.kit.proposals.tick(note)
    assert (approve(rig, note), file.read_text()) == ("done", "New.\n- [ ] August\n")


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("mishap", ["outdated", "gone", "unreadable", "cut_short"])
def test_one_that_fails_is_told_once_in_the_owners_language(rig, mishap, language):
    rig.setting(language=language)
    file = rig.write("Bills.md", "Pay in May.\n")
    note = proposed(rig, "edit_note", note="Bills", old="May", new="June")
    if mishap == "gone":
        file.unlink()
    elif mishap == "unreadable":
        rig.replace(note.path, "+ Pay", "Pay")
    else:
        file.write_text("Paid.\n")
    if mishap == "cut_short":
        rig.agent.kit.proposals.mark(note.path, "working", versions="a b")
    assert [approve(rig, note), approve(rig, note)] == ["failed", "failed"]
    (told,) = rig.notes("Agent/Outbox")
    assert say(f"propose.{mishap}", language) in told.body and note.path[:-3] in told.body
    assert not file.exists() or "June" not in file.read_text()


def test_a_stored_call_becomes_a_difference_and_its_button_still_works(rig):
    file = rig.write("Bills.md", "May.\n")
    path, seal = stored_call(rig, tool="edit_note", note="Bills", new=RENT, old="")
    rig.once()
    note = rig.note(path)
    assert shown(note.body) == [f"+ {RENT}"] and "json" not in note.text
    assert call_checksum(note) == seal and note.body.endswith("%%from e-1%%\n")
    assert (approve(rig, note), file.read_text()) == ("done", f"May.\n\n{RENT}\n")


@pytest.mark.parametrize(
    ("status", "call", "outcome"),
    [
        ("open", {"tool": "revise", "note": "About my owner", "add": "Has a cat."}, "done"),
        ("working", {"tool": "revise", "note": "About my owner", "add": "Has a cat."}, "failed"),
        ("open", {"tool": "edit_note", "note": "Gone", "new": "Has a cat."}, "failed"),
        ("open", {"tool": "remember", "text": "Has a cat."}, "failed"),
    ],
)
def test_a_stored_call_that_is_ticked_is_done_or_told(rig, status, call, outcome):
    path, _ = stored_call(rig, "x", status, **call)
    approvals.carry_out(rig.agent.kit)
    assert rig.note(path).get("agent_status") == outcome
    assert ("Has a cat." in rig.note(OWNER).text) == (outcome == "done")
    assert len(rig.notes("Agent/Outbox")) == (outcome == "failed")


def test_a_change_of_body_after_a_search_is_proposed(rig, api, site):
    rig.capture(site.serve("/a"))
    api.script = [
        using(("search", {"query": "soil"})),
        using(("change_body", {"part": "shape", "value": "star"})),
    ]
    assert "not done until it is ticked" in rig.say("Can you look like soil?")
    assert approve(rig, *rig.notes("Agent/Proposals")) == "done"
    assert rig.note("Agent/Body.md").get("body_shape") == "star"


def test_a_note_that_has_become_private_is_quoted_in_no_chat_and_not_on_home(rig):
    rig.write("Health/Pills.md", "Two a day.\n")
    note = proposed(rig, "edit_note", note="Pills", old="Two", new="Three")
    proposals = rig.agent.kit.proposals
    assert "- Two a day." in proposals.for_chat(note) and note.path in proposals.for_home()
    rig.setting(private_folders=["Health"])
    assert (proposals.for_chat(note), proposals.for_home()) == ("", {})


def test_what_a_tool_cuts_is_said_and_what_it_cannot_hold_is_refused(rig, site, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_ALLOW_WEB", "true")
    url = site.serve("/long", "Clay holds water. " * 1_000, "text/plain")
    assert "Cut: these are the first 8,000 of" in run(rig, "fetch", outside=False, url=url).text
    rig.write("Long.md", "Clay holds water.\n\n" * 3_000 + "the end")
    pages = [run(rig, "read_note", note="Long", page=page) for page in (1, 2, 3)]
    assert "page 1 of 2" in pages[0].text and pages[1].text.endswith("the end") and pages[2].failed
    assert "at most 1000 characters" in run(rig, "remember", text="a" * 1_001).text
    for number in range(61):
        rig.write(f"Agent/Agenda/Fact {number}.md", "word " * 50)
    listed = run(rig, "agenda_list").text
    assert "1 more are not listed" in listed and listed.count("(cut: read_note") == 60
    toolbox = Toolbox(Turn(rig.agent.kit, "k"), ["write_note"])
    written = [toolbox.run(Call("", "write_note", {"title": "A", "text": one})) for one in "bc"]
    assert [one.failed for one in written] == [False, True]
