"""Tools for the vault's notes."""

from typing import Annotated

from pydantic import Field

from vaultagent.core.cache import digest
from vaultagent.mind import own_notes
from vaultagent.mind.memory import Origin
from vaultagent.mind.tools.tool import NeedsApproval, Refused
from vaultagent.mind.turn import Turn
from vaultagent.search.filters import Filters
from vaultagent.vault import markdown, names, properties
from vaultagent.vault.files import AGENT, IDENTITY, NOTES, TASKS, Note

_HITS = 6
_PAGE = 6_000  # characters


def search(turn: Turn, query: str, folder: str = "") -> str:
    """Find passages in the vault by words and meaning: notes, sources, conversations, memory."""
    filters = Filters((folder,)) if folder else Filters(without=(IDENTITY, TASKS))
    hits = turn.kit.recall.find(query, filters, _HITS + 2)
    # The question that is being answered is in the record already.
    others = [hit for hit in hits if not turn.asked or turn.asked not in hit.text]
    turn.kit.recall.used(others[:_HITS])
    return "\n\n".join(map(turn.shown, others[:_HITS])) or "Nothing was found."


def read_note(turn: Turn, note: str, page: Annotated[int, Field(ge=1)] = 1) -> str:
    """Read a note, by its name or path."""
    found = _note(turn, note)
    pages = -(-len(found.text) // _PAGE)
    text = f"{markdown.wikilink(found.path)}, page {page} of {max(1, pages)}\n"
    text += found.text[(page - 1) * _PAGE : page * _PAGE]
    return turn.from_outside(text) if found.holds_outside_text else text


def remember(turn: Turn, text: Annotated[str, Field(min_length=1, max_length=1000)]) -> str:
    """Keep one thing in your memory, as a sentence that will make sense alone."""
    origin: Origin = "outside" if turn.outside else "agent" if turn.asked else "alone"
    link = turn.kit.memory.keep(text, origin, digest(turn.key, text))
    return turn.did("did.remembered", link=link)


def write_note(
    turn: Turn,
    title: Annotated[str, Field(min_length=1, max_length=200)],
    text: Annotated[str, Field(min_length=1, max_length=20_000)],
) -> str:
    """Write a new note of your own, in Markdown."""
    body = turn.kit.cited(text, top_heading=2).markdown
    path = own_notes.write(turn.kit, title, body, digest(turn.key, title), turn.outside)
    turn.kit.life.earn(path, "finished")
    return turn.did("did.wrote", link=markdown.wikilink(path))


def edit_note(
    turn: Turn, note: str, new: Annotated[str, Field(max_length=4_000)], old: str = ""
) -> str:
    """Propose a change to one of your owner's notes: `new` replaces the exact text `old`, or goes
    at the end if there is no `old`."""
    found = _note(turn, note)
    is_machinery = names.within(found.path, AGENT) and not names.within(found.path, NOTES)
    if is_machinery or not found.path.lower().endswith(".md"):
        raise Refused("That note is not changed with this tool.")
    safe = turn.kit.cited(new, top_heading=2).markdown

    def changed(now: Note) -> str:
        if old and now.body.count(old) != 1:
            raise Refused("`old` must be text that stands exactly once in the note's body.")
        body = now.body.replace(old, safe) if old else f"{now.body.rstrip()}\n\n{safe}\n"
        return properties.with_body(now.text, body)

    changed(found)
    if not turn.approved:
        raise NeedsApproval("propose.owners_note")
    turn.kit.writer.edit(found.path, changed, turn.key, approved=True)
    return turn.did("did.changed", link=markdown.wikilink(found.path))


def _note(turn: Turn, name: str) -> Note:
    path = turn.kit.index.resolve(name.strip("![] ").partition("|")[0].partition("#")[0])
    note = turn.kit.vault.read(path) if path else None
    if note is None or turn.kit.vault.keeps_back(note):
        raise Refused("There is no such note. Search for it.")
    return note
