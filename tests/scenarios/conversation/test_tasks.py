import json

import pytest

from tests.support.servers.anthropic_api import error, message, shaped, using

TASK = "Agent/Tasks/Soil.md"
PLAN = shaped(decision="do", message="Be brief.", title="My soil", find_out=["Kind?", "Cure?"])


def status(rig, path=TASK):
    return rig.note(path).get("agent_status")


def test_a_task_is_judged_gathered_and_written_and_survives_a_restart(rig, api):
    rig.write("Beds.md", "The beds are clay.")
    rig.write(TASK, "---\nmine: 1 # keep\n---\nWrite up my soil.")
    api.script = [PLAN, using(("search", {"query": "beds"})), message("- Clay [[Beds]]")]
    api.always = error(400, "invalid_request_error", "credit balance is too low")
    rig.once()
    assert (status(rig), "credit balance" in rig.home) == ("open", True)
    assert "Clay [[Beds]]" in rig.text_in("Agent/Work")
    judge, worker = api.calls[:2]
    assert ("My shadow" in judge["system"], "My shadow" in json.dumps(worker)) == (True, False)
    assert {tool["name"] for tool in worker["tools"]} == {"search", "read_note", "calculate"}
    api.calls.clear()
    api.script = [message("- Nothing found."), message("It is clay [[Beds]] [[Made up]].")]
    rig.restart()
    rig.once()
    task, result = rig.note(TASK), rig.note("Agent/Notes/My soil.md")
    assert (len(api.calls), status(rig), rig.notes("Agent/Work")) == (2, "done", [])
    assert task.get("agent_result") == "[[Agent/Notes/My soil]]"
    assert task.text.startswith("---\nmine: 1 # keep\n")
    assert task.body.startswith("Write up my soil.\n\n> [!info]")
    assert result.body.endswith("“Made up” (no such note).\n\n## Sources\n\n- [[Beds]]\n")
    assert "Done: " in rig.home


@pytest.mark.parametrize(
    ("decision", "expected"),
    [("ask", "needs_input"), ("propose", "needs_input"), ("decline", "declined")],
)
def test_it_may_ask_propose_or_decline_and_an_answer_reopens_it(rig, api, decision, expected):
    api.script = [shaped(decision=decision, message="Which bed?", title="", find_out=[])]
    rig.write(TASK, "Write up my soil.")
    rig.once()
    rig.once()
    assert (status(rig), len(api.calls), "> Which bed?" in rig.note(TASK).body) == (
        expected,
        1,
        True,
    )
    api.script = [PLAN]
    rig.write(TASK, rig.note(TASK).text + "The north one.")
    rig.once()
    assert status(rig) == ("declined" if decision == "decline" else "done")


def test_a_refusal_fails_the_task_and_is_never_done(rig, api):
    api.script = [PLAN, message("a"), message("b"), message("", "refusal")]
    rig.write(TASK, "Write up my soil.")
    rig.once()
    assert (status(rig), rig.notes("Agent/Notes")) == ("failed", [])
    assert "declined" in rig.note(TASK).get("agent_error")


def test_links_and_reminders_are_never_declined_and_drafts_wait(rig, api, site):
    api.always = shaped(
        decision="decline", message="No.", title="", find_out=[], summary="S", key_points=[]
    )
    rig.write(TASK, f"Tell me all that is wrong with {site.serve('/a')} and be thorough about it")
    rig.write("Agent/Tasks/R.md", "Remind me tomorrow to dig")
    draft = rig.write("Agent/Tasks/D.md", "---\ndraft: true\n---\nNot yet.")
    rig.once()
    assert rig.note(TASK).get("agent_result") == "[[Library/Soil primer]]"
    assert (status(rig), status(rig, "Agent/Tasks/R.md")) == ("done", "done")
    assert rig.notes("Agent/Agenda")[0].body == "dig\n"
    assert draft.read_text() == "---\ndraft: true\n---\nNot yet."


def test_offline_a_task_waits_after_the_owner_has_stopped_typing(rig):
    file = rig.write(TASK, "Write up my soil.")
    rig.settle()
    assert file.read_text() == "Write up my soil."
    rig.step(after=30)
    rig.step()
    assert (status(rig), "Waiting for a model" in rig.home) == ("open", True)


@pytest.mark.parametrize(("words", "expected"), [("Save this:", "done"), ("Translate it:", "open")])
def test_a_links_note_is_the_result_only_if_no_more_was_asked(rig, site, words, expected):
    rig.write(TASK, f"{words} {site.serve('/a')}")
    rig.once()
    assert (status(rig), len(rig.library)) == (expected, 1)


@pytest.mark.parametrize("words", ["Save this:", "Say what is wrong with"])
def test_a_private_sources_name_reaches_no_model_and_no_message(rig, api, site, words):
    rig.capture(f"---\nagent_private: true\n---\n{(url := site.serve('/a'))}")
    api.script = [PLAN]
    rig.write(TASK, f"{words} {url}")
    rig.once()
    assert status(rig) == "done"
    assert "Soil primer" not in json.dumps(api.calls) + rig.text_in("Agent/Outbox")
