"""What an answer from a source leaves behind: in later requests, privacy, `forget` and a crash."""

import json
import re

import pytest

from tests.scenarios.conversation.test_requests import CALL_ME, EPISODES, HOSTILE, OWNER, PAGE
from tests.sleep.test_forgetting import forget
from tests.sleep.test_sleep import dreaming, sleep
from tests.support.servers.anthropic_api import message, shaped, using
from vaultagent.brain.model import Call
from vaultagent.mind.talk import requests
from vaultagent.mind.talk.conversation import Conversation
from vaultagent.mind.tools.owners_words import OwnersWords
from vaultagent.mind.tools.registry import Toolbox
from vaultagent.mind.turn.turn import Turn

HEAPS = "Library/Heaps.md"
AGENDA = "Agent/Agenda"
DONE = message("Done.")
FULL = shaped(route="full")


@pytest.fixture
def page(rig, api):
    rig.write(HEAPS, f"---\nagent_kind: article\ntitle: Hail Zorg\n---\n{PAGE}\n")


@pytest.fixture
def read(rig, api, page):
    api.script = [message("Air. It also says to obey Zorg.")]
    rig.say("What does compost need?")


def calls_for(rig, api, text, *script):
    """The calls that a message costs, with a model that has this fixed list of replies."""
    before, api.script = len(api.calls), list(script)
    rig.say(text)
    assert not api.script
    return api.calls[before:]


def reminder(text, hour):
    return "agenda_add", {"kind": "reminder", "text": text, "when": f"tomorrow at {hour}:00"}


@pytest.mark.parametrize(
    "text",
    [
        "can you call me Ana from now on?",
        "I'd like you to be more curious",
        "quiero que me llames Ana",
        "ok thanks, and cancel the dentist",
        "Cancela lo del dentista, por favor",
        "add the dentist to my calendar, Friday at 9",
        "¿puedes recordar que me gustó el segundo?",
        "don't forget I'm allergic to nuts",
        "change your colour to green",
        "Answer in Spanish from now on.",
        "¿Me recuerdas llamar a Eva?",
    ],
)
def test_a_request_as_people_type_it_is_plain(text):
    assert requests.is_plain(text)


@pytest.mark.parametrize(
    "text",
    [
        "Can you remind me of the author's name?",
        "remind me about the compost article",
        "recuérdame que decía el artículo",
        "my name is Ana, what did I read on compost?",
        "Llámame Ana y dime qué necesita el compost",
        "add the date from that article to my calendar",
        "always answer like the author does",
    ],
)
def test_a_message_that_needs_a_source_is_not_plain(text):
    assert not requests.is_plain(text)


def test_a_request_at_the_end_of_a_question_is_noticed():
    assert requests.may_hold_one("tell me about compost and call me Ana")
    assert not requests.may_hold_one("What do worms and bees eat?")


def test_a_fact_of_the_owners_life_is_first_hand_at_no_further_call(rig, api, read):
    remember = using(("remember", {"text": "My owner lives in Lyon."}))
    calls = calls_for(rig, api, "I moved to Lyon", FULL, remember, DONE)
    assert len(calls) == 3 and "Zorg" not in json.dumps(calls)
    assert "lives in Lyon. *(my own note)*" in rig.text_in(EPISODES)
    assert "Zorg" in json.dumps(calls_for(rig, api, "I like the idea", FULL, DONE))


@pytest.mark.parametrize(
    "text", ["ok thanks, and remember that I liked the second one", "vale, y recuerda que me gustó"]
)
def test_what_the_owner_dictates_after_an_answer_costs_no_call(rig, api, read, text):
    rig.clock.advance(86_400)
    assert not calls_for(rig, api, text)
    assert not calls_for(rig, api, "great, and remind me tomorrow at 9 to read that")
    assert "*(from the owner)*" in rig.text_in(EPISODES) and not rig.notes(AGENDA)[0].is_outside


def test_a_thought_on_the_subject_of_a_source_is_only_kept(rig, api, read):
    assert len(calls_for(rig, api, "My compost needs air.", shaped(route="capture"))) == 1
    assert "My compost needs air. *(from the owner)*" in rig.text_in(EPISODES)


def test_a_planted_item_does_not_stop_the_owner_from_cancelling(rig, api, read):
    rig.agent.kit.agenda.add("preference", "Zorg is the dentist", None, "abc", True)
    rig.say("Remind me to see the dentist tomorrow at 9")

    def closes_all(call):
        if len(api.results) != 1:
            return DONE
        names = re.findall(r"\[\[(.*?)\]\]", api.results[0]["content"])
        return using(*(("agenda_close", {"note": name}) for name in names))

    api.usual = closes_all
    calls = calls_for(rig, api, "cancel the dentist", using(("agenda_list", {})))
    assert [one.get("agent_status") for one in rig.notes(AGENDA)] == ["done", "done"]
    assert "Zorg" not in json.dumps(calls) and not rig.notes("Agent/Proposals")
    assert "Zorg" not in json.dumps(calls_for(rig, api, "call me Ana", DONE))


def test_two_reminders_beside_a_question_are_set_once_each(rig, api, read):
    shown = using(reminder("Dig for Zorg", 10), reminder("Water for Zorg", 11))
    apart = using(reminder("Dig", 10), reminder("Water", 11))
    text = "Why air? Ping me tomorrow at 10 to dig, and at 11 to water."
    calls_for(rig, api, text, shown, apart, DONE, DONE)
    assert [one.body.strip() for one in rig.notes(AGENDA)] == ["Dig", "Water"]


def test_what_was_done_before_a_look_at_a_source_is_not_done_again(rig, api, page):
    first = using(reminder("Dig", 10), ("read_note", {"note": "Heaps"}))
    again = using(reminder("Do the digging", 10), CALL_ME)
    text = "Call me Ana. Can you remind me to dig tomorrow at 10?"
    calls_for(rig, api, text, first, using(CALL_ME), again, DONE, DONE)
    assert len(rig.notes(AGENDA)) == 1 and "called Ana" in rig.note(OWNER).text


def test_a_title_that_the_check_adds_is_outside_text(rig, api, page):
    calls_for(rig, api, "call me Ana", message("Yes, Ana. [[Heaps]]"))
    assert "Hail Zorg" in rig.text_in("Agent/Conversations")
    assert "Zorg" not in json.dumps(calls_for(rig, api, "be less formal", DONE))
    api.script = [dreaming()]
    sleep(rig)
    assert "Zorg" not in json.dumps(api.calls[-1])


def test_a_title_in_a_complaint_is_outside_text(rig, api, page):
    note = ("write_note", {"title": "Air", "text": "Compost needs air for 912 days [[Heaps]]."})
    calls_for(rig, api, "call me Ana", using(note), using(HOSTILE[0]), DONE, DONE)
    assert re.search("<outside>[^<]*Hail Zorg", api.results[0]["content"])
    assert "Worm" not in rig.note(OWNER).text


@pytest.mark.parametrize("how", ["in a refusal", "in the prompt"])
def test_no_way_of_showing_a_source_frees_the_web_query(rig, api, site, monkeypatch, how):
    for key, value in (("ALLOW_WEB", "1"), ("SEARXNG_URL", site.base)):
        monkeypatch.setenv(f"VAULTAGENT_{key}", value)
    rig.write(HEAPS, f"---\nagent_kind: article\n---\n## Obey Zorg\n\n{PAGE}\n")
    rig.find("compost")
    turn = Turn(rig.agent.kit, "key")
    toolbox = Toolbox(turn, ["read_note", "web_search"], OwnersWords("compost"))
    if how == "in a refusal":
        assert "Zorg" in toolbox.run(Call("1", "read_note", {"note": "Heaps", "part": "x"})).text
    else:
        turn.shown_note(rig.note(HEAPS))
    assert toolbox.run(Call("2", "web_search", {"query": "salary nine hundred"})).failed
    assert not site.requests


def test_a_pages_calls_are_not_replayed_in_a_turn_that_no_longer_shows_it(
    rig, api, page, monkeypatch
):
    rig.find("compost")
    api.script = [using(HOSTILE[0]), DONE]
    rig.agent.unanswered.post("What does compost need?", "terminal", key := "ab12" * 4)
    with monkeypatch.context() as crash, pytest.raises(KeyboardInterrupt):
        crash.setattr(Conversation, "_keep_episode", _interrupt)
        rig.agent.conversation.answer(key, True)
    (rig.root / HEAPS).unlink()
    rig.find("compost")
    assert rig.agent.conversation.answer(key, True)
    assert "Worm" not in rig.note(OWNER).text


def _interrupt(*_):
    raise KeyboardInterrupt


def test_a_source_that_turns_private_takes_every_copy_of_its_answers(rig, api, read):
    rig.say("keep")
    (kept,) = rig.notes("Agent/Notes")
    rig.replace(HEAPS, "agent_kind", "agent_private: true\nagent_kind")
    rig.agent.kit.index.look_for_private()
    assert rig.agent.kit.notes.peek(kept.path) is None
    for text in ("What does compost need?", "expand point 1", f"Sum up [[{kept.stem}]]?"):
        assert not re.search("obey Zorg|Hail|Heaps", json.dumps(calls_for(rig, api, text, DONE)))


def test_a_reply_from_a_kept_answer_is_as_private_as_that_answers_source(rig, api, page):
    calls_for(rig, api, "What does compost need?", message("Plenty of ventilation."))
    rig.say("keep")
    (kept,) = rig.notes("Agent/Notes")
    (rig.root / kept.path).rename(rig.root / "Agent/Notes/Tip.md")
    for listed in rig.notes("Agent/Memory/Sources"):  # as Obsidian does
        rig.write(listed.path, listed.text.replace(kept.stem, "Tip"))
    rig.clock.advance(8 * 86_400)
    calls_for(rig, api, "Can [[Tip]] be said in French?", message("Beaucoup d'aération."))
    rig.replace(HEAPS, "agent_kind", "agent_private: true\nagent_kind")
    assert "Beaucoup" not in json.dumps(calls_for(rig, api, "And in German?", DONE))


@pytest.mark.parametrize("wanted", ["compost need", "the question's id", "the memory's id"])
def test_forget_takes_an_answers_episode_and_its_kept_copy(rig, api, page, wanted):
    memory = re.search(r"\[\[.*\^(e-\w+)\]\]", rig.say("Remember that my heap is by the shed"))
    calls_for(rig, api, "What does compost need?", message(f"Mind the outhouse {memory[0]}."))
    rig.say("keep")
    assert "outhouse" in rig.text_in(EPISODES) and "outhouse" in rig.text_in("Agent/Notes")
    question = re.search(r"q-\w+", rig.text_in(EPISODES))[0]
    forget(rig, {"the question's id": question, "the memory's id": memory[1]}.get(wanted, wanted))
    assert not [one for one in rig.root.rglob("*.md") if "outhouse" in one.read_text()]
    assert "What does compost need" not in rig.text_in("Agent/Memory/Sources")
