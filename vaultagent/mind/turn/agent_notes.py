"""Agent/Notes: what the agent writes, for a task or of its own accord."""

from functools import partial

from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.vault import names
from vaultagent.vault.layout import NOTES
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import inert_value


def write(
    kit: Kit, title: str, body: str, key: str, outside: bool, more: properties.Changes | None = None
) -> str:
    """One note for each key, under a name that takes no link away from a note of the owner's."""
    if path := written(kit, key, title):
        return path
    fields = {
        "title": inert_value(title),
        "created": kit.owner_time.today().isoformat(),
        "agent_id": key,
        "agent_origin": "outside" if outside else "agent",
    }
    text = properties.compose({**fields, **(more or {})}, f"{body}\n")
    is_taken = partial(kit.index.resolve, with_private=True)
    return kit.writer.create_numbered(f"{NOTES}/{names.safe_name(title)}.md", text, key, is_taken)


def written(kit: Kit, key: str, title: str | None = None) -> str | None:
    """The path of the note that was written under `key`. Its title narrows the search."""
    start = NOTES if title is None else f"{NOTES}/{names.safe_name(title)}"
    vault = unscreened(kit.notes)
    notes = (vault.read(path) for path in vault.walk(NOTES).files if path.startswith(start))
    return next((note.path for note in notes if note and note.get("agent_id") == key), None)
