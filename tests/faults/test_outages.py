import pytest

from tests.support.rig import section, until
from tests.support.servers.anthropic_api import SUMMARY, error
from tests.support.servers.site import Reply

TASK = "Agent/Tasks/Soil.md"


@pytest.mark.slow
def test_a_model_outage_is_told_and_all_work_catches_up(rig, site, model, status):
    model.always = error(529, "overloaded_error", "Overloaded", **{"x-should-retry": "false"})
    rig.write("Inbox/A.md", site.serve("/a"))
    rig.write(TASK, "Write up my soil.\n")
    rig.step()
    rig.step(after=60)
    assert rig.only_note.get("agent_summarizer") == "offline"
    assert all("model is not available" in text for text in (str(rig.told), status()))
    assert TASK in status()
    model.always = None
    rig.step(after=3600)
    assert section(rig.only_note, "summary") == SUMMARY
    assert rig.note(TASK).get("agent_status") == "done" and "not available" not in status()


@pytest.mark.slow
def test_a_telegram_outage_is_told_and_nothing_is_lost_either_way(rig, bot, status):
    def stepped(condition):
        return until(lambda: rig.step(after=5) or condition())

    usual, bot.fault_for = bot.fault_for, lambda method: Reply("Bad Gateway", status=502)
    rig.resident.listen()
    bot.say("remember that the beds are clay")
    rig.agent.outbox.tell("News", "The news.", "one")
    stepped(lambda: "Telegram" in str(rig.told))
    assert "Telegram" in status() and not bot.texts
    bot.fault_for = usual
    stepped(lambda: bot.texts[1:] and "Needs you" not in status())
    assert sum("The news." in text for text in bot.texts) == 1
    assert rig.text_in("Agent/Memory/Episodes").count("beds are clay") == 1
