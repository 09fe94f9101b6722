"""Carry out the proposals that the owner has ticked."""

from vaultagent.brain.model import Call
from vaultagent.core.cache import digest
from vaultagent.core.wording import say
from vaultagent.mind.tools.registry import TOOLS, Toolbox
from vaultagent.mind.turn import Kit, Turn
from vaultagent.vault import markdown
from vaultagent.vault.inert import inert_line

_PROPOSABLE = [name for name, tool in TOOLS.items() if tool.reach not in ("nothing", "own notes")]


def carry_out(kit: Kit) -> None:
    """Each at most once: one that a crash cut short is reported, and not run again."""
    for note in kit.proposals.unfinished():
        kit.proposals.mark(note.path, "failed", say("propose.cut_short", kit.language))
    for one in kit.proposals.approved():
        kit.proposals.mark(one.path, "working")
        turn = Turn(kit, digest(one.path), outside=True, approved=True)
        with kit.writer.working_on("turn", turn.key):
            result = Toolbox(turn, _PROPOSABLE).run(Call("", one.tool, one.arguments))
        if result.failed or not turn.receipts:  # the note's status would not be news enough
            link = markdown.wikilink(one.path) if markdown.can_link(one.path) else ""
            told = inert_line(result.text.removeprefix("<outside>").removesuffix("</outside>"))
            kit.outbox.tell(one.tool, f"{link}: {told}", digest(one.path, told), outside=True)
        kit.proposals.mark(
            one.path, "failed" if result.failed else "done", result.text * result.failed
        )
