import re

import pytest

from vaultagent.core.wording import LANGUAGES, sentences
from vaultagent.mind.chat.buttons import BUTTONS
from vaultagent.mind.chat.commands import COMMANDS


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_the_wording_that_its_row_calls_for(name, language):
    rule, words = COMMANDS[name], sentences(language)
    assert re.fullmatch("[a-z_]{1,32}", name)  # as Telegram's menu takes it
    assert name not in BUTTONS
    assert (f"menu.{name}" in words) == rule.on_menu
    assert f"ask.{name}" in words or not rule.needs_words
    assert rule.gist in words or not rule.gist
