"""What a question and its follow-ups find in their first prompt, and answers with no model."""

import json
import re

import pytest

from tests.support.servers.anthropic_api import message, shaped
from tests.support.servers.openai_api import OpenAiApi, completion
from vaultagent.mind.talk import follow_ups

EPISODES = "Agent/Memory/Episodes"
KILN = (
    "The Harlow kiln reaches 1,280 degrees after nine hours of firing with pine.",
    "Potters seal its door with wet clay, since cold air would crack the glaze.",
    "The valley's last ferry was sold to a museum in the spring.",
)
BEES = "Orchard bees nest in hollow reeds, and each female lays about thirty eggs."
SALT = "A salt kiln glazes pots with vapour, and needs no brush at all."


def source(rig, title, *paragraphs):
    head = f"---\ntitle: {title}\nsource: https://example.org/a\nagent_kind: article\n---\n"
    rig.write(f"Library/{title}.md", head + "\n\n".join(["## Content", *paragraphs]) + "\n")


@pytest.fixture
def library(rig):
    source(rig, "Firing days", *KILN)
    source(rig, "Wild pollinators", BEES)
    source(rig, "Vapour glazing", SALT)


def asked(api):
    return api.calls[-1]["messages"][-1]["content"]


def link_above(prompt, words):
    return re.findall(r"\[\[[^\]]+\]\]", prompt.partition(words)[0])[-1]


def answered_with_points(rig, api):
    question = "What do I have on the Harlow kiln and on orchard bees?"
    rig.say(question)
    bees, kiln = (link_above(asked(api), one) for one in (BEES, KILN[0]))
    api.script = [message(f"1. Bees nest in reeds. {bees}\n2. Harlow fires with pine. {kiln}")]
    rig.say(question)
    rig.clock.advance(3_600)


def test_a_question_starts_with_passages_of_several_sources_next_to_it(rig, api, library):
    rig.write("Studio.md", "My own kiln is electric.")
    rig.say("Remember that the kiln repairer is called Iris")
    rig.clock.advance(8 * 86_400)
    rig.say("What do I know about a kiln?")
    prompt = asked(api)
    assert [one for one in (KILN[0], SALT, "is electric", "Iris") if one not in prompt] == []
    assert BEES not in prompt and prompt.index("</situation>") < prompt.index(KILN[0])
    assert re.search(rf"<outside>\n\[\[Library/Firing days#\^\w+\]\].*\n{KILN[0]}", prompt)


@pytest.mark.parametrize(
    ("language", "question", "told"),
    [
        ("en", "Who built Zanzibar?", "No source"),
        ("es", "¿Quién fundó Zanzíbar?", "Ninguna fuente"),
    ],
)
def test_when_nothing_is_near_the_model_is_told(rig, api, library, language, question, told):
    rig.setting(language=language)
    rig.say(question)
    assert told in asked(api) and "<outside>" not in asked(api)


def test_a_note_that_the_message_links_to_is_there_whole(rig, api, library):
    rig.say("Is [[Firing days]] any good?")
    assert all(one in asked(api) for one in KILN)


@pytest.mark.parametrize("text", ["expand point 2", "¿y el segundo?", "amplía el punto 2"])
def test_a_follow_up_gets_the_block_that_its_point_cited_and_the_next(rig, api, library, text):
    answered_with_points(rig, api)
    rig.say(text)
    assert "Harlow fires with pine" in api.calls[-1]["messages"][-2]["content"]
    assert KILN[0] in asked(api) and KILN[1] in asked(api) and BEES not in asked(api)


def test_follow_ups_with_no_subject_keep_all_the_sources(rig, api, library):
    answered_with_points(rig, api)
    rig.say("Remind me to buy clay tomorrow at 9")
    for text in ("compare them", "and why?", "Make it shorter"):
        rig.say(text)
        assert KILN[0] in asked(api) and BEES in asked(api), text


@pytest.mark.parametrize(
    "text",
    ["Compare firing a kiln with pine and bees", "¿Diferencia entre pine kiln firing y bees?"],
)
def test_a_comparison_gets_both_sides_however_much_there_is_of_one(rig, api, library, text):
    for at in range(17):
        source(rig, f"Pots {at}", f"Firing kiln {at} with pine takes a day.")
    rig.say(text)
    assert BEES in asked(api) and "with pine" in asked(api).partition("</recalled>")[0]


@pytest.mark.parametrize("word", ["keep", "guárdalo"])
def test_one_word_keeps_the_answer_with_no_call(rig, api, library, word):
    answered_with_points(rig, api)
    calls = len(api.calls)
    assert "Wrote" in rig.say(word) and len(api.calls) == calls
    assert "Harlow fires with pine" in rig.text_in("Agent/Notes")


def test_a_follow_up_finds_the_cited_paragraph_of_a_note_that_has_no_ids(rig, api):
    rig.write("Studio.md", "\n\n".join((BEES, *KILN)))
    api.script = [message("They seal the door with wet clay. [[Studio]]")]
    rig.say("Any trick?")
    rig.say("and why?")
    assert asked(api).index(KILN[1]) < asked(api).index(KILN[0]) and BEES not in asked(api)


def test_a_new_question_leaves_the_last_ones_passages_behind(rig, api, library):
    answered_with_points(rig, api)
    rig.say("How does salt glaze pots?")
    assert SALT in asked(api) and BEES not in asked(api)


@pytest.mark.parametrize(
    ("text", "refers"),
    [
        *((one, True) for one in ("the last one?", "¿por qué?", "go on", "Who wrote it?")),
        *((one, True) for one in ("compáralos", "hazlo más corto", "what about wasps?")),
        *((one, False) for one in ("How are you?", "¿Qué es la marga?", "When is the first bus?")),
        ("Why did Luther burn the papal bull that condemned his books?", False),
    ],
)
def test_which_messages_refer_back(text, refers):
    assert follow_ups.refers_back(text) == refers


@pytest.mark.parametrize("route", ["short", "capture"])
def test_a_message_that_is_sorted_wrongly_is_answered_all_the_same(rig, api, library, route):
    api.script = [shaped(route=route), message("In reeds.")]
    assert rig.say("orchard bees nest").startswith("In reeds.")
    assert BEES in asked(api)


@pytest.mark.slow
def test_an_answer_is_recalled_weeks_later_as_outside_text(rig, api, library):
    api.script = [message("They favour bamboo tubes.")]
    rig.say("I keep an orchard in Lugo. Where do orchard bees nest?")
    own, answer = rig.text_in(EPISODES).strip().split("\n\n")
    assert "Lugo" in own and "bamboo" not in own and " ^q-" in own
    assert "bamboo" in answer and " ^x-" in answer
    rig.clock.advance(30 * 86_400)
    rig.say("What did you tell me about bamboo tubes?")
    assert re.search(r"<outside>\n.*\n.*They favour bamboo tubes", asked(api))


@pytest.mark.slow
def test_a_small_window_loses_identity_and_tools_before_whole_passages(rig, monkeypatch):
    passages = [
        f"Kiln {at} burns oak. {'It is fed by hand all night. ' * 14}End{at}." for at in range(8)
    ]
    for at, text in enumerate(passages):
        source(rig, f"Furnace {at}", text)
    rig.write("Agent/Knowledge/About my owner.md", "They like long walks. " * 400)
    with OpenAiApi() as server:
        for key, value in (("BRAIN", "openai"), ("BRAIN_URL", server.base), ("MODEL", "small")):
            monkeypatch.setenv(f"VAULTAGENT_{key}", value)
        server.answer, server.window, counts = lambda call: completion("Oak."), 4_096, []
        server.tell_window()
        for server.window in (4_096, 2_600):
            rig.restart()
            rig.say("What does a kiln burn?")
            prompt = server.calls[-1]["messages"][-1]["content"]
            counts.append(sum(text in prompt for text in passages))
            assert counts[-1] == prompt.count("burns oak") == prompt.count("</outside>")
            assert not server.has_cut(server.calls[-1])
            assert json.dumps(server.calls[-1]).count("long walks") < 200
    assert counts[0] >= 6 and 1 <= counts[1] < counts[0]


@pytest.mark.parametrize(
    "text", ["Which kiln?", "kiln", "tell me about a kiln", "qué tengo sobre kiln"]
)
def test_with_no_model_it_quotes_different_sources_with_links_to_their_blocks(rig, library, text):
    source(rig, "Firing days", *KILN, "This kiln is old, and no other kiln is like this kiln.")
    reply = rig.say(text)
    assert reply.startswith("These passages come closest:") and "Remembered" not in reply
    links = re.findall(r"\[\[(Library/[^#]+)#(\^\w+)", reply)
    assert sorted(name for name, _ in links) == ["Library/Firing days", "Library/Vapour glazing"]
    assert all(block in rig.note(f"{name}.md").text for name, block in links)


def test_with_no_model_a_long_paragraph_is_trimmed_to_what_bears_on_the_question(rig):
    filler = "The road winds on past farms and woods for many a mile. " * 11
    source(rig, "A walk", f"{filler}{BEES} {filler}")
    reply = rig.say("Where do orchard bees nest?")
    assert BEES in reply and len(reply) < 650 and "> … The road" in reply


def test_with_no_model_it_says_when_nothing_is_near_and_keeps_a_thought(rig, library):
    assert rig.say("Who built Zanzibar?").startswith("I found nothing")
    assert "Remembered" in rig.say("buy oranges")
    assert "Remembered" in rig.say("My kiln cracked")
    assert "My kiln cracked" in rig.say("What did I say about the kiln?").split("\n> ")[1]


def test_with_no_model_a_follow_up_quotes_what_comes_next(rig, library):
    rig.say("What does Harlow reach?")
    assert KILN[1] in rig.say("tell me more")


@pytest.mark.usefixtures("meaning")
def test_when_nothing_is_near_the_closest_passage_is_shown_as_doubtful(rig, api):
    text = "The price of wool fell in the hard winter of 1709, and many weavers left for the coast."
    rig.write("Library/Wool.md", f"---\nagent_kind: article\n---\n{text}\n")
    api.script = [message("The vault lacks it.")]
    rig.find("wool")
    rig.say("Which opera did Puccini finish in winter?")
    prompt = api.prompts[-1]
    assert "may well be about something else" in prompt and "many weavers" in prompt
    assert "No source or note in the vault is near" in prompt


@pytest.mark.usefixtures("meaning")
def test_a_library_does_not_crowd_out_the_owners_own_note(rig, api):
    offers = (
        f"Pay an extra charge of {n} dollars, and urgent work ships today." for n in range(40)
    )
    source(rig, "Offers", *offers)
    rig.write("Rates.md", "My day rate is 340 euros, with a surcharge of a third for rush jobs.")
    api.script = [message("A third.")]
    rig.find("rate")
    rig.say("How much extra do I charge for urgent work?")
    assert "rush jobs" in api.prompts[-1]
