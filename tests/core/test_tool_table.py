import pytest

from vaultagent.core.wording import LANGUAGES, sentences
from vaultagent.mind.tools.registry import PROPOSABLE, TOOLS, names_for
from vaultagent.mind.tools.tool import User


@pytest.mark.parametrize("name", TOOLS)
def test_a_tool_has_a_description_a_user_and_a_title_if_it_can_be_proposed(name):
    tool = TOOLS[name]
    assert tool.spec.description
    assert tool.users
    for language in LANGUAGES:
        assert (f"propose.{name}" in sentences(language)) == (name in PROPOSABLE)
    if tool.reach == "url":
        assert "url" in tool.spec.schema["required"]


def test_research_changes_nothing():
    assert {TOOLS[name].reach for name in names_for(User.RESEARCH)} == {"nothing", "url"}
    assert [name for name in names_for(User.RESEARCH) if name in PROPOSABLE] == ["fetch"]


def test_only_a_conversation_sets_a_wake_up_and_only_a_wake_up_speaks_unasked():
    talking, woken = set(names_for(User.CONVERSATION)), set(names_for(User.WAKE_UP))
    assert (talking - woken, woken - talking) == ({"wake_me"}, {"tell_owner"})


def test_other_programs_keep_the_tools_of_the_release():
    released = "search read_note remember capture_link agenda_add agenda_list agenda_close"
    assert names_for(User.MCP) == [*released.split(), "look_at_myself"]
