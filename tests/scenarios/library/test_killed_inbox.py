"""A look at the inbox that is cut short while it takes in a message."""

from unittest.mock import patch

import pytest

from vaultagent.vault.handled import Handled
from vaultagent.vault.writer import Writer

MESSAGE = "Remind me tomorrow at 9 to water the beans"


class Killed(BaseException):
    pass


@pytest.mark.parametrize("before", [(Writer, "put"), (Handled, "take"), (Writer, "move")])
def test_the_message_is_answered_once_and_home_does_not_call_it_a_repeat(rig, before):
    rig.write("Inbox/A.md", MESSAGE)
    with patch.object(*before, side_effect=Killed), pytest.raises(Killed):
        rig.agent.inbox.sync(False)
    rig.restart()
    rig.once()
    assert "I answered these words" not in rig.home
    assert len(rig.notes("Agent/Agenda")) == 1

    # The machine's own record is whole too, so the note is known when it really comes back.
    (rig.root / "Inbox/Processed/A.md").rename(rig.root / "Inbox/A.md")
    rig.once()
    assert "I answered these words" in rig.home
    assert len(rig.notes("Agent/Agenda")) == 1
