"""A proposal is the same lines wherever it is shown, and a quoted memory keeps its signs."""

import pytest

from tests.support.servers.anthropic_api import message, using
from tests.support.servers.whatsapp_api import Gateway

RENT = "- [x] pay rent #home ==soon== [[Bills]] *4417# 12*34"
LINES = f"- - [ ] pay rent\n+ {RENT}"


@pytest.fixture
def asked(rig, api):
    rig.write("Bills.md", "- [ ] pay rent\n")
    api.script = [using(("edit_note", {"note": "Bills", "old": "- [ ] pay rent", "new": RENT}))]
    return "Can you tick the rent?"


def test_in_the_terminal_and_on_home(rig, asked):
    assert f"In [[Bills]]:\n\n```diff\n{LINES}\n```" in rig.say(asked)
    rig.once()
    assert f"In [[Bills]]:\n\n```diff\n{LINES}\n```" in rig.home.replace("\n  ", "\n")
    assert rig.notes("Agent/Proposals")[0].path.removesuffix(".md") in rig.home


def test_in_telegram(bot, rig, asked):
    bot.say(asked)
    rig.once()
    (shown,) = (one for one in bot.messages.values() if bot.buttons(one))
    assert f"In Bills:\n\n{LINES}\n\nAgent/Proposals/Edit a note" in shown["text"]


def test_in_whatsapp_where_a_command_approves(monkeypatch, request):
    with Gateway("waha") as gateway:
        for name, value in gateway.settings.items():
            monkeypatch.setenv(name, value)
        rig, asked = map(request.getfixturevalue, ("rig", "asked"))
        rig.resident.listen()
        gateway.post(gateway.event(asked))
        rig.once()
        (shown,) = (text for text in gateway.texts if "/approve" in text)
        assert f"```{LINES}```" in shown and "Agent/Proposals/Edit a note" in shown
        gateway.post(gateway.event(shown[shown.index("/approve") :].partition("\n")[0]))
        rig.once()
    assert rig.note("Bills.md").text == f"{RENT}\n"


def test_a_memory_keeps_its_signs_for_the_model_and_in_a_chat(bot, rig, api):
    words = "el buzón es *4417# y la taquilla 12*34"
    bot.say(f"/remember {words}")
    rig.once()
    rig.clock.advance(10 * 86_400)
    api.script = [message(f"Sí: {words}")]
    for text in ("/search taquilla", "¿Cuál es la taquilla?"):
        bot.say(text)
        rig.once()
        assert words in bot.texts[-1]
    assert f"{words} *(" in api.calls[-1]["messages"][-1]["content"]
