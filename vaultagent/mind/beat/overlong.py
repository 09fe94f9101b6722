"""The notes of which the model is not shown everything, for Home to name."""

from vaultagent.core import limits
from vaultagent.core.wording import Message
from vaultagent.mind.beat import dated_lines
from vaultagent.mind.beat.actions.seeds import Seeds
from vaultagent.mind.beat.ask_model import words_of
from vaultagent.mind.turn.kit import Kit
from vaultagent.vault.layout import HEARTBEAT, WORKING


def problems(kit: Kit, seeds: Seeds) -> dict[str, Message]:
    texts = {path: words_of(kit, path) for path in (HEARTBEAT, WORKING)}
    for note in (*seeds.folder.notes(), *kit.intentions.open()):
        if len(note.text) > limits.SHOWN_CHARACTERS // 2 and not kit.notes.is_withheld(note.path):
            texts[note.path] = dated_lines.topic_of(note)
    found = {}
    for path, text in texts.items():
        if (over := len(text) - limits.SHOWN_CHARACTERS) > 0:
            found[path] = Message("overlong.beat", over=over, limit=limits.SHOWN_CHARACTERS)
    for path, over in kit.identity.left_out().items():
        found[path] = Message("overlong.identity", over=over, limit=limits.IDENTITY_CHARACTERS)
    return found
