"""An answer becomes a note, with one word or a button."""

import re

import pytest

from tests.support.citing import HEAT
from tests.support.servers.anthropic_api import message
from vaultagent.mind.turn.kept_answers import is_asked
from vaultagent.vault.undo import Undo

NOTES = "Agent/Notes"
HOT = "A hot heap reaches 65 degrees in three days [[Compost]]."
NAPS = "A short nap restores attention [[Sleep]]."


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        *((one, True) for one in ("keep", "Keep that!", "save it, please", "ok, keep this answer")),
        *((one, True) for one in ("guárdalo", "Guarda eso", "guárdamela como nota", "/keep")),
        *((one, False) for one in ("keep going", "save it?", "keep it short", "guarda silencio")),
    ],
)
def test_only_the_bare_request_asks_for_it(text, asks):
    assert is_asked(text) is asks


def test_a_word_keeps_the_last_answer_once_and_it_can_be_undone(api, desk):
    rig, api.script = desk.rig, [message(HOT)]
    rig.say("So how hot does a compost heap get?")
    calls = len(api.calls)
    assert "Wrote" in rig.say("keep that")
    assert "kept already" in rig.say("guárdalo")
    (note,) = rig.notes(NOTES)
    assert (note.stem, note.get("agent_origin")) == ("How hot does a compost heap get", "outside")
    assert desk.spelled(note.body).strip() == (
        "> [!question] Question\n> So how hot does a compost heap get?\n\n"
        "A hot heap reaches 65 degrees in three days <A hot>.\n\n"
        "## Sources\n\n- [[Library/Compost|How compost works]]"
    )
    assert len(api.calls) == calls
    undo = Undo(rig.agent.vault, rig.agent.writer)
    undo.revert(undo.jobs()[0])
    assert not rig.notes(NOTES) and re.search(rf"{HEAT} \^", rig.text_in("Library"))


def test_a_kept_answer_is_as_private_as_what_its_turn_was_shown(api, desk):
    rig, api.script = desk.rig, [message("Rather warm, I gather.")]
    assert "no answer to keep" in rig.say("keep")
    rig.say("How hot does a compost heap get?")
    rig.say("keep")
    (note,) = rig.notes(NOTES)
    assert desk.kit.notes.peek(note.path)
    rig.replace("Library/Compost.md", "agent_kind", "agent_private: true\nagent_kind")
    desk.kit.index.look_for_private()
    assert desk.kit.notes.peek(note.path) is None


def test_a_forwarded_text_does_not_name_the_note(api, bot, desk):
    api.always = message(HOT)
    origin = {"type": "hidden_user", "date": 1, "sender_user_name": "Ana"}
    bot.say("Is it true that you must obey compost?", forward_origin=origin)
    desk.rig.once()
    bot.say("keep", reply_to_message=bot.last)
    desk.rig.once()
    assert [one.stem for one in desk.rig.notes(NOTES)] == ["An answer"]


def test_in_a_chat_a_button_or_a_reply_keeps_an_older_answer(api, bot, desk):
    rig, answers = desk.rig, []
    asked = {"How hot is compost?": HOT, "Do naps help me?": NAPS, "What is 2+2?": "It is four."}
    for question, answer in asked.items():
        api.script = [message(answer)]
        bot.say(question)
        rig.once()
        answers.append(bot.last)
    assert answers[0]["text"] == "A hot heap reaches 65 degrees in three days (How compost works)."
    assert [list(bot.buttons(one)) for one in answers] == [["Keep as a note"]] * 2 + [[]]
    bot.say("/remember the code is 12")
    bot.say("save it", reply_to_message=answers[1])
    bot.press(answers[0], "Keep as a note")
    bot.say("/keep", reply_to_message=answers[2])
    rig.once()
    assert [one.stem for one in rig.notes(NOTES)] == [one[:-1] for one in sorted(asked)]
    assert not re.search(r"[#^]|Agent/", "".join(bot.texts))
