"""Tools for the vault's notes."""

from typing import Annotated

from pydantic import Field, StringConstraints

from vaultagent.core.cache import digest
from vaultagent.core.wording import Message
from vaultagent.mind.memory.store import Origin
from vaultagent.mind.tools import edits, note_pages
from vaultagent.mind.tools.tool import NeedsApproval, Refused
from vaultagent.mind.turn import agent_notes, checking
from vaultagent.mind.turn.citations import names_cited
from vaultagent.mind.turn.long_queries import found_for
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.entries import KINDS
from vaultagent.search.filters import Filters
from vaultagent.text import dates
from vaultagent.vault import names
from vaultagent.vault.layout import AGENT, IDENTITY, NOTES, TASKS
from vaultagent.vault.markup import markdown
from vaultagent.vault.note import Note

Verbatim = Annotated[str, StringConstraints(strip_whitespace=False)]

_HITS, _FAR_HITS = 6, 2


def search(
    turn: Turn,
    query: str,
    folder: str = "",
    tag: str = "",
    kind: str = "",
    since: str = "",
    until: str = "",
) -> str:
    """Find passages in the vault by words and meaning: notes, sources, conversations, memory."""
    if kind and kind not in KINDS:
        raise Refused(f"The kinds are: {', '.join(KINDS)}.")
    filters = Filters(
        folders=(folder,) if folder else (),
        tags=(tag,) if tag else (),
        kinds=(kind,) if kind else (),
        since=_span(since).first if since else None,
        until=_span(until).last if until else None,
        without=() if folder else (IDENTITY, TASKS),
    )
    hits = found_for(query, lambda part: turn.kit.recall.find(part, filters, _HITS + 2))
    # The question that is being answered is in the record already.
    others = [hit for hit in hits if not turn.asked or turn.asked not in hit.text]
    if near := [hit for hit in others if hit.near][:_HITS]:
        turn.kit.recall.used(near)
        return "\n\n".join(map(turn.shown, near))
    if not others:
        return _explained(turn, "Nothing was found.")
    lead = "Nothing in the vault is near to that. These come closest, and may not bear on it:"
    return "\n\n".join([lead, *map(turn.shown, others[:_FAR_HITS])])


def read_note(turn: Turn, note: str, part: str = "", page: Annotated[int, Field(ge=0)] = 1) -> str:
    """Read a note, by its name or path. `part` is "all", "outline", a heading or a ^block."""
    found = _note(turn, note)
    part = part or note.strip("![] ").partition("|")[0].partition("#")[2]
    if not part and turn.unchecked:  # another program may want the file itself
        return note_pages.of_file(turn, found, page or 1)
    if part.lower() == "outline":
        return note_pages.outline(turn, found)
    return note_pages.of_part(turn, found, "" if part.lower() == "all" else part, page or 1)


def remember(turn: Turn, text: Annotated[str, Field(min_length=1, max_length=1000)]) -> str:
    """Keep one thing in your memory, as a sentence that will make sense alone."""
    origin: Origin = "outside" if turn.outside else "agent" if turn.asked else "alone"
    link = turn.kit.episodes.keep(text, origin, digest(turn.key, text))
    return turn.add_receipt("did.remembered", link=link)


def write_note(
    turn: Turn,
    title: Annotated[str, Field(min_length=1, max_length=200)],
    text: Annotated[str, Field(min_length=1, max_length=20_000)],
) -> str:
    """Write a new note of your own, in Markdown."""
    body = checking.refusing(turn, text, Refused, top_heading=2).markdown
    path = agent_notes.write(turn.kit, title, body, digest(turn.key, title), turn.outside)
    link = markdown.wikilink(path)
    if any(one.key == "did.wrote" and one.values["link"] == link for one in turn.receipts):
        raise Refused("Nothing was written: you have just used that title. Give another.")
    turn.kit.inner_state.record_receipt(path, "finished")
    return turn.add_receipt("did.wrote", link=link)


def edit_note(
    turn: Turn, note: str, new: Annotated[Verbatim, Field(max_length=4_000)], old: Verbatim = ""
) -> str:
    """Propose a change to one of your owner's notes: `new` replaces the exact text `old`, or goes
    at the end if there is no `old`."""
    found = _note(turn, note)
    is_machinery = names.within(found.path, AGENT) and not names.within(found.path, NOTES)
    if is_machinery or not found.path.lower().endswith(".md"):
        raise Refused("That note is not changed with this tool.")
    change = edits.replacing(found, old, new) if old.strip() else edits.appending(found, new)
    if not turn.kit.proposals.fits(change):
        raise Refused("That line has words which you may not see. Your owner must edit it.")
    # In the owner's note a link may be to a note that is yet to be written, so it stays as it is.
    added = (name for name in names_cited(new) if f"[[{name}" not in found.body)
    missing = ", ".join(name for name in added if not turn.kit.notes.resolve(name))
    remark = Message("difference.missing", names=missing) if missing else None
    raise NeedsApproval("propose.owners_note", change, remark)


def _note(turn: Turn, name: str) -> Note:
    path = turn.kit.notes.resolve(name.strip("![] ").partition("|")[0].partition("#")[0])
    if not path or (note := turn.kit.notes.peek(path)) is None:
        raise Refused(_explained(turn, "There is no such note. Search for it."))
    return note


def _span(typed: str) -> dates.DateRange:
    if span := dates.span_of(typed):
        return span
    raise Refused("Give a date such as 2031-04-05, 2031-04 or 2031.")


def _explained(turn: Turn, lack: str) -> str:
    """`lack`, with any fault in the privacy settings that is withholding all the owner's notes."""
    return " ".join([lack, *(fault.render("en") for fault in turn.kit.notes.faults)])
