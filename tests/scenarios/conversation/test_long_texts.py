"""The owner's text is used whole. Past a stated limit it is refused, or the cut is told."""

import json

import pytest

from tests.beat.test_beats import FIRST, log
from tests.beat.test_gate import QUIET, drop, watching
from tests.support.servers.anthropic_api import error, message, shaped
from vaultagent.core import limits
from vaultagent.mind.memory import episodes

OWNER = "Agent/Knowledge/About my owner.md"
ALLERGY = "Peanuts send her to hospital."
TOO_LONG = error(400, "invalid_request_error", "prompt is too long")


def filler(characters, word="shelf"):
    """Numbered sentences, so that no two parts are alike."""
    count = characters // len(f"Box 00000 is on the {word}. ") + 1
    return " ".join(f"Box {number:05} is on the {word}." for number in range(count))


def sent(api):
    return json.dumps(api.calls[-1], ensure_ascii=False)


def remembered(rig):
    return [one for note in rig.notes("Agent/Memory/Episodes") for one in episodes.of(note)]


@pytest.mark.slow
def test_a_long_question_reaches_the_model_whole_and_so_does_the_next_turn(api, rig):
    question = f"{filler(90_000)} Which box is last?"
    rig.say(question)
    assert question in sent(api)
    rig.say("And which is in the middle?")
    assert question in sent(api)


def test_a_question_is_heard_however_much_of_its_paragraph_follows(api, rig):
    rig.say(f"{filler(5_000)}\n\n¿Cuál falta? {filler(400)}")
    assert "¿Cuál falta?" in sent(api)


def test_the_end_of_a_long_question_is_searched_for_too(rig):
    rig.write("Home.md", "The boiler was serviced by Okonkwo.")
    assert "Okonkwo" in rig.say(f"{filler(13_000)} Who serviced the boiler?")


def test_a_message_over_the_limit_is_refused_and_kept(api, rig):
    text = f"Remember that {filler(limits.MESSAGE_CHARACTERS)}"
    assert rig.say(text).startswith("The message is over the limit of 100000 characters")
    assert (api.calls, remembered(rig)) == ([], [])
    assert text in rig.text_in("Agent/Conversations")


def test_an_inbox_note_over_the_limit_stays_and_home_says_why(rig):
    rig.capture(filler(limits.MESSAGE_CHARACTERS), "Long.md")
    assert "over the limit of 100000" in rig.home and rig.note("Inbox/Long.md")
    assert not remembered(rig)


def test_a_long_task_is_judged_and_written_whole(api, rig):
    task = f"{filler(30_000)} Write it in Basque."
    rig.write("Agent/Tasks/Boxes.md", task)
    api.script = [shaped(decision="do", message="", title="Boxes", find_out=["Which?"])]
    rig.once()
    assert rig.note("Agent/Tasks/Boxes.md").get("agent_status") == "done"
    assert [task in prompt for prompt in api.prompts[:3]] == [True] * 3


def test_a_task_over_the_limit_is_not_begun(api, rig):
    rig.write("Agent/Tasks/Boxes.md", filler(limits.MESSAGE_CHARACTERS))
    rig.once()
    note = rig.note("Agent/Tasks/Boxes.md")
    assert (note.get("agent_status"), api.calls) == ("needs_input", [])
    assert "over the limit of 100000" in note.body


@pytest.mark.parametrize("length", [3_000, 20_000])
def test_a_long_memory_is_kept_whole_and_its_end_is_found(rig, length):
    text = f"{filler(length)} The spare key is with Okonkwo."
    assert "✓" in rig.say(f"Remember that {text}")
    assert " ".join(one.text for one in remembered(rig)) == text
    assert all(one.tag and one.id for one in remembered(rig))
    assert "Okonkwo" in rig.say("Who has the spare key?")


def test_a_memory_keeps_its_links_and_its_code(rig):
    text = "the matrix in [[Maths/Week 2]] is `[[1, 2]]`"
    rig.say(f"Remember that {text}")
    assert [one.text for one in remembered(rig)] == [text]


@pytest.mark.parametrize(("before", "after"), [(5_000, 100), (100, 5_000), (5_000, 3_000)])
def test_a_correction_replaces_every_part_of_a_memory(rig, before, after):
    memory, old, new = rig.agent.kit.episodes, filler(before), filler(after, "floor")
    memory.keep(old, "owner", "abcdef0123")
    memory.keep("Another.", "owner", "0123abcdef")
    assert memory.amend(old, new, "abcdef0123")
    assert " ".join(one.text for one in remembered(rig)) == f"{new} Another."


def test_all_that_was_said_in_an_exchange_is_remembered_and_slept_on(api, rig):
    rig.say(f"{filler(3_000)} {ALLERGY} What do you think?")
    assert ALLERGY in rig.text_in("Agent/Memory/Episodes")
    rig.write(OWNER, f"{filler(11_000)} She swims on Sundays.")
    rig.agent.sleep.sleep()
    dream = next(prompt for prompt in api.prompts if "<episodes>" in str(prompt))
    assert ALLERGY in dream and "She swims on Sundays." in dream


@pytest.mark.parametrize(
    "opening", ["Remind me in 10 minutes to pack", "Recuérdame en diez minutos que haga la maleta"]
)
@pytest.mark.parametrize("length", [600, 6_000])
def test_a_long_reminder_is_set_and_rings_whole(rig, opening, length):
    rest = f"{filler(length)} Ana comes on Friday at 5."
    assert "Set for" in rig.say(f"{opening}. {rest}")
    rig.step(after=600)
    assert rest in rig.text_in("Agent/Outbox")


def test_a_long_reminder_may_give_its_time_last(rig):
    assert "Set for" in rig.say(f"Remind me of this. {filler(900)} In 10 minutes.")
    rig.step(after=600)
    assert filler(900) in rig.text_in("Agent/Outbox")


@pytest.mark.parametrize("length", [11_000, 90_000])
def test_a_long_knowledge_note_is_known_whole(api, rig, length):
    rig.write(OWNER, text := f"{filler(length)} {ALLERGY}")
    rig.say("Can you suggest a dinner?")
    assert text in sent(api)
    rig.once()
    assert "notes are over" not in rig.home


def test_past_the_limit_its_ends_stay_recall_has_the_middle_and_home_says_so(api, rig):
    middle = "Her accountant is Okonkwo."
    rig.write(OWNER, f"{filler(60_000)}\n\n{middle}\n\n{filler(60_000, 'floor')}\n\n{ALLERGY}")
    rig.say("Can you suggest a dinner?")
    assert ALLERGY in sent(api) and "characters are left out here" in sent(api)
    assert middle not in sent(api)
    rig.say("Who is my accountant?")
    assert middle in sent(api)
    rig.once()
    assert "About my owner]]: The identity and knowledge notes are over 100000" in rig.home


def test_a_model_that_cannot_take_it_all_gets_less_and_the_owner_is_told(api, rig):
    rig.write(OWNER, f"{filler(30_000)} {ALLERGY}")
    api.script = [TOO_LONG, message("Soup.")]
    reply = rig.say("Can you suggest a dinner?")
    assert reply.startswith("Soup.") and "only the start and the end of" in reply
    assert "About my owner" in reply and ALLERGY in sent(api) and len(sent(api)) < 25_000


def test_a_beat_is_shown_the_owners_words_whole(api, rig):
    rig.setting(daily_journal_entries=0, quiet_seconds=0)
    paths = (OWNER, "Agent/Heartbeat.md", "Agent/Memory/Working.md", "Agent/Seeds/Boxes.md")
    texts = {path: filler(11_000, f"shelf{number}") for number, path in enumerate(paths)}
    for path, text in texts.items():
        rig.write(path, text)
    api.script = [FIRST, shaped(thought="Stack them.", memory="")]
    rig.step()
    assert [path for path, text in texts.items() if text not in sent(api)] == []
    assert "It is over" not in rig.home


@pytest.mark.slow
def test_a_beat_gives_a_small_model_less_and_the_log_says_so(api, rig):
    rig.setting(daily_journal_entries=0, quiet_seconds=0)
    rig.write(OWNER, f"{filler(30_000)} {ALLERGY}")
    rig.write("Agent/Seeds/Boxes.md", "Boxes")
    api.script = [FIRST, TOO_LONG, shaped(thought="Stack them.", memory="")]
    rig.step()
    assert "Stack them." in rig.note("Agent/Seeds/Boxes.md").body and ALLERGY in sent(api)
    assert any("the end of [[Agent/Knowledge/About my owner]]" in line for line in log(rig))


@pytest.mark.parametrize("path", ["Agent/Heartbeat.md", "Agent/Seeds/Boxes.md"])
def test_home_names_a_note_that_is_too_long_for_a_beat(rig, path):
    rig.write(path, filler(limits.SHOWN_CHARACTERS + 100))
    rig.once()
    assert f"{path[:-3]}]]: It is over 20000 characters" in rig.home


@pytest.mark.slow
def test_watched_notes_are_read_whole_over_as_many_beats_as_that_takes(api, rig):
    watching(rig)
    texts = [filler(12_000, "shelf"), filler(12_000, "floor"), filler(25_000, "roof")]
    for number, text in enumerate(texts):
        drop(rig, f"Note {number}", text)
    api.always = QUIET
    for _ in texts:
        rig.step(after=1800)
    assert [any(text in prompt for prompt in api.prompts) for text in texts] == [True, True, False]
    assert sum("Note 2]]: It is over 20000" in line for line in log(rig)) == 1
