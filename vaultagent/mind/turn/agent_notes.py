"""Agent/Notes: what the agent writes, for a task or of its own accord."""

from vaultagent.mind.turn.kit import Kit
from vaultagent.vault import names
from vaultagent.vault.layout import NOTES
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import inert_value


def write(kit: Kit, title: str, body: str, key: str, outside: bool) -> str:
    """One note for each key, under a name that takes no link away from a note of the owner's."""
    if path := written(kit, title, key):
        return path
    fields = {
        "title": inert_value(title),
        "created": kit.owner_time.wall().date().isoformat(),
        "agent_id": key,
        "agent_origin": "outside" if outside else "agent",
    }
    text = properties.compose(fields, f"{body}\n")
    numbered = names.numbered(names.safe_name(title))
    free = (
        f"{NOTES}/{one}.md" for one in numbered if not kit.index.resolve(one, with_private=True)
    )
    return next(path for path in free if kit.writer.create(path, text, key))


def written(kit: Kit, title: str, key: str) -> str | None:
    start = f"{NOTES}/{names.safe_name(title)}"
    notes = (kit.vault.read(path) for path in kit.vault.walk(NOTES).files if path.startswith(start))
    return next((note.path for note in notes if note and note.get("agent_id") == key), None)
