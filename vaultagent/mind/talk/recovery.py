"""What is made good when a restored vault brings back a request, but not what came of it."""

from contextlib import suppress

from vaultagent.core.cache import digest
from vaultagent.mind.agenda.schedule import Unclear
from vaultagent.mind.talk import without_model
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.turn import Turn


def recover_reminder(kit: Kit, text: str, key: str) -> None:
    """Set a reminder that was promised under `key` again, by the rules and in silence."""
    if asked := kit.agenda.lost(digest(key, "0")):  # the first that the turn scheduled
        with suppress(Unclear):
            without_model.remind(Turn(kit, key, sent=asked), text, [])
