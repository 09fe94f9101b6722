"""Carry out the proposals that the owner has ticked: each once, or the owner is told why not."""

import logging

from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure, NeedsOwner, explain
from vaultagent.core.wording import Message
from vaultagent.library.captures.capture import link_capture
from vaultagent.mind.tools.registry import proposal_for
from vaultagent.mind.turn import proposals
from vaultagent.mind.turn.difference import Difference
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.proposals import Proposal
from vaultagent.mind.unscreened import unscreened
from vaultagent.vault.markup.inert import inert_line, link_or_name
from vaultagent.vault.note import Note
from vaultagent.web import urls

log = logging.getLogger(__name__)


def propose(kit: Kit, tool: str, arguments: object, why: Message, job: str) -> str | None:
    """Propose what the engine wants a tool to do. Returns the note's path, unless it cannot be."""
    found = proposal_for(kit, tool, arguments, job)
    return kit.proposals.add(tool, Proposal(why, found.change), job) if found else None


def carry_out(kit: Kit) -> None:
    for path in [note.path for note in kit.proposals.due()]:
        try:
            _carry_out_one(kit, path)
        except Exception as error:  # the boundary of one proposal
            if not isinstance(error, Failure | OSError):
                log.exception("proposal")
            _fail(kit, path, explain(error))


def _carry_out_one(kit: Kit, path: str) -> None:
    note, job = unscreened(kit.notes).read(path), digest(path)
    if note and proposals.is_call(note):
        _restate(kit, note)
        note = unscreened(kit.notes).read(path)
    if note is None or proposals.is_call(note):
        return
    if not proposals.is_ticked(note) and note.get("agent_status") != "working":
        return
    if not kit.proposals.has_come_back(note):
        if (change := proposals.change_in(note)) is None:
            raise NeedsOwner(Message("propose.unreadable"))
        if change.action in ("capture", "check"):
            _visit(kit, path, change, job)
        else:
            _write(kit, note, change, job)
        kit.proposals.carried_out(path, job)
    kit.proposals.mark(path, "done")


def _restate(kit: Kit, note: Note) -> None:
    if note.get("agent_status") == "working":  # a call left no record of how far it had got
        raise NeedsOwner(Message("propose.cut_short"))
    tool, arguments = proposals.call_in(note)
    if (found := proposal_for(kit, tool, arguments, digest(note.path))) is None:
        raise NeedsOwner(Message("propose.unfit" if tool else "propose.unreadable"))
    kit.proposals.restate(note, found)


def _write(kit: Kit, proposal: Note, change: Difference, job: str) -> None:
    """Change the note. Its hashes before and after are saved first, for a restart to go by."""
    if change.path and proposal.get("agent_status") == "working":
        kit.writer.sweep_beside(change.path)
    if not change.path or (note := unscreened(kit.notes).read(change.path)) is None:
        raise NeedsOwner(Message("propose.gone"))
    if proposal.get("agent_status") == "working":
        before, _, after = proposal.get("agent_versions").partition(" ")
        if digest(note.text) == after:
            return
        if digest(note.text) != before and change.action == "text":
            raise NeedsOwner(Message("propose.cut_short"))
    versions = f"{digest(note.text)} {digest(change.applied_to(note))}"
    kit.proposals.mark(proposal.path, "working", versions=versions)
    with kit.writer.working_on("turn", job):
        written = kit.writer.edit(change.path, change.applied_to, job, approved=True)
    if not written and not kit.vault.stamp(change.path):
        raise NeedsOwner(Message("propose.gone"))


def _visit(kit: Kit, path: str, change: Difference, job: str) -> None:
    """Capture or check a URL. Done again after a restart, either leaves one note or message."""
    url = "".join(change.new).strip()
    if not urls.is_web(url):
        raise NeedsOwner(Message("propose.unreadable"))
    if change.action == "capture":
        with kit.writer.working_on("turn", job):
            kit.capture(link_capture(url))
    else:
        _tell(kit, path, kit.web.reach(urls.clean(url)).render(kit.language), job)


def _fail(kit: Kit, path: str, reason: Message) -> None:
    """Tell the owner, and only then mark the proposal, since a marked one is not read again."""
    told = reason.render(kit.language)
    if reason.key not in ("propose.cut_short", "propose.outdated", "propose.unreadable"):
        told = kit.say("propose.failed", reason=told.rstrip("."))
    stamp = kit.vault.stamp(path)  # a later try that fails is told too
    _tell(kit, path, told, digest(path, str(stamp.mtime_ns if stamp else "")))
    kit.proposals.mark(path, "failed", told)


def _tell(kit: Kit, path: str, words: str, key: str) -> None:
    title = kit.say("propose.title")
    kit.outbox.tell(title, f"{link_or_name(path)}: {inert_line(words)}", key, outside=True)
