"""`undo`."""

import difflib
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, agent_for
from vaultagent.app.install import host_claim, skeleton
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.vault.undo import SHORT_ID, LoggedJob, Reversal, Undo

_LISTED = 20


def undo(
    job: Annotated[str, typer.Argument(help="Its id in the list. With none, the list.")] = "",
    vault: FoundVault = None,
    last: Annotated[
        bool, typer.Option("--last", help="The latest capture, task, turn or sleep.")
    ] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Only show what the job changed.")] = False,
) -> None:
    """List the agent's recent changes by job, or revert one."""
    with agent_for(vault) as agent:
        skeleton.require(agent)
        with agent.writer.turn():
            undoing = Undo(agent.vault, agent.writer)
            jobs = undoing.jobs()
            if job or last:
                jobs = [one for one in jobs if _is_meant(one, job)]
                if not jobs or (job and jobs[1:]):
                    raise NeedsOwner(Message("undo.unknown" if job else "undo.nothing"))
                jobs = jobs[:1]
            if (job or last) and not diff:
                return _revert(agent, undoing, jobs[0])
        if not jobs:
            terminal.err(agent.say("undo.nothing"))
        for one in jobs[:_LISTED]:
            _show(agent, undoing, one, diff)
        return None


def _is_meant(job: LoggedJob, typed_id: str) -> bool:
    return job.id.startswith(typed_id) if typed_id else job.kind != "beat" or job.half_undone


def _revert(agent: Agent, undoing: Undo, job: LoggedJob) -> None:
    host_claim.check(agent)
    agent.catalog.refresh()
    if job.kind == "capture" and (moved := agent.catalog.find(job.id)) not in (None, *job.paths):
        raise NeedsOwner(Message("undo.edited", path=moved))  # it still needs its attachments

    def tell(one: Reversal) -> None:
        key = "undo.removed" if one.then is None else "undo.restored"
        terminal.out(agent.say(key, path=one.path))

    undoing.revert(job, tell)
    if job.half_undone:
        terminal.out(agent.say("undo.finished", job=job.id[:SHORT_ID]))


def _show(agent: Agent, undoing: Undo, job: LoggedJob, diff: bool) -> None:
    more = f" (+{len(job.paths) - 3})" if job.paths[3:] else ""
    kind, time = agent.say(f"job.{job.kind}"), job.time.replace("T", " ")[:16]
    notes = sorted(job.paths, key=lambda path: not path.endswith(".md"))
    terminal.out(f"{job.id[:SHORT_ID]}  {time}  {kind:<9} {', '.join(notes[:3])}{more}")
    try:
        for one in undoing.reversals(job) if diff else ():
            texts = ((text or "").splitlines() for text in (one.then, one.now))
            lines = difflib.unified_diff(next(texts), next(texts), one.path, one.path, lineterm="")
            terminal.out("\n".join(lines) or f"+++ {one.path}")
    except NeedsOwner as refusal:
        terminal.out(f"  {refusal.message.render(agent.language)}")
