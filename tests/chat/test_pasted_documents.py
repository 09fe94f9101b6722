"""A long text in which links merely occur is kept, and none of them is fetched."""

import pytest

from tests.support.rig import section
from tests.support.servers.bot_api import CHANNEL_POST

PARAGRAPH = "The beds were mulched in autumn and the worms did the digging for us. " * 8


@pytest.fixture
def newsletter(site):
    parts = [PARAGRAPH, f"More at {site.serve('/more')} on that.", PARAGRAPH, PARAGRAPH]
    return "\n\n".join([*parts, f"Unsubscribe: {site.serve('/unsubscribe')}"])


@pytest.mark.parametrize("more", [{}, {"forward_origin": CHANNEL_POST}])
def test_in_a_chat_it_becomes_one_note(bot, rig, site, newsletter, more):
    bot.say(newsletter, **more)
    rig.once()
    assert section(rig.only_note, "content").count("worms") == 24
    assert (site.requests, len(bot.texts)) == ([], 1)


def test_said_at_the_terminal_it_is_remembered_as_outside_text(rig, site, newsletter):
    assert "Remembered" in rig.say(newsletter)
    rig.once()
    assert (site.requests, rig.queue) == ([], [])
    assert "from outside text" in rig.text_in("Agent/Memory/Episodes")


def test_a_question_about_it_is_answered(api, bot, rig, site, newsletter):
    bot.say(f"{newsletter}\n\nWho did the digging?")
    rig.once()
    assert (site.requests, bot.texts) == ([], ["A plain reply."])


def test_pasted_into_a_task_its_links_are_not_fetched(api, rig, site, newsletter):
    rig.write("Agent/Tasks/Digest.md", f"Sum this up:\n\n{newsletter}")
    rig.once()
    assert api.calls and (site.requests, rig.queue) == ([], [])
