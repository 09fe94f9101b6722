"""Checks of the vault, and of the agent that runs it."""

import os
from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from vaultagent.app.doctor.finding import Finding, amiss, fine
from vaultagent.app.install import host_claim
from vaultagent.app.resident import notices
from vaultagent.app.resident.workers import Workers
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.wording import Message, say
from vaultagent.core.worker import Notice
from vaultagent.search.store import counts_in
from vaultagent.vault import names
from vaultagent.vault.layout import AGENT, HOST, STATE
from vaultagent.vault.owner_time import length_of

ResidentStatus = dict[str, Any]  # what the running agent says of itself, or nothing

_GRACE_MINUTES = 5


def vault(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    root = agent.vault.root
    folders = [root / path for path in (AGENT, agent.vault.inbox, agent.vault.library)]
    locked = [one for one in folders if one.is_dir() and not os.access(one, os.W_OK)]
    yield from (amiss("fault", "read_only", path=one) for one in locked)
    renamed = agent.writer.renames.of_inbox_and_library()
    yield from (amiss("fault", "halt", reason=one.message) for one in renamed)
    if (state := agent.vault.read(STATE)) and state.problem:
        yield amiss("fault", "broken", path=STATE, reason=state.problem)
    elif not locked and not renamed:
        yield fine("vault", path=root)


def settings(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    problems = [*agent.settings.problems, *agent.vault.privacy.faults]
    yield from (amiss("fault", "setting", reason=one) for one in problems)
    path = agent.paths.config_file
    yield from (amiss("warning", "config", reason=one, path=path) for one in agent.config_warnings)
    if not (problems or agent.config_warnings):
        yield fine("settings", path=path)


def host(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    try:
        host_claim.check(agent)
    except host_claim.OtherHost:
        yield amiss("fault", "elsewhere", host=host_claim.named_host(agent), path=HOST)
    else:
        yield fine("host", host=host_claim.this_host())


def lock(agent: Agent, resident: ResidentStatus) -> Iterator[Finding]:
    """An agent that is not running is no fault, as a timer may run it. `pulse` checks that."""
    if resident:
        yield fine("running", pid=resident["pid"])
    elif agent.lock.take(patience=2):
        agent.lock.release()
        yield fine("not_running")
    else:
        yield amiss("fault", "stuck", pid=agent.lock.holder() or "?")


def pulse(agent: Agent, resident: ResidentStatus) -> Iterator[Finding]:
    state, owner_time = agent.vault.read(STATE), agent.owner_time
    if not state or not (last := owner_time.read(state.get("agent_pulse"))):
        yield amiss("warning", "no_pulse")
        return
    age, minutes = owner_time.now() - last, agent.vault.settings.heartbeat_minutes
    if age > timedelta(minutes=2 * minutes + _GRACE_MINUTES):
        key = "beats_fail" if resident else "stale"
        yield amiss("fault", key, age=length_of(age), path=STATE)
    else:
        yield fine("pulse", age=length_of(age))


def watcher(agent: Agent, resident: ResidentStatus) -> Iterator[Finding]:
    if resident.get("watcher") == "polling":
        yield amiss("warning", "polling")
    else:
        yield fine("events" if resident else "unwatched")


def index(agent: Agent, resident: ResidentStatus) -> Iterator[Finding]:
    counts = resident.get("index") or asdict(counts_in(agent.paths.index))
    troubles = resident.get("warnings", [])
    yield from (amiss("warning", "index_trouble", reason=one) for one in troubles)
    if not counts["notes"]:
        yield amiss("warning", "no_index")
    elif not troubles:
        yield fine("index", notes=counts["notes"], passages=counts["passages"])


def conflicts(agent: Agent, _: ResidentStatus) -> Iterator[Finding]:
    """Find sync conflicts. One in the agent's own notes may mean that two machines run it."""
    found = agent.vault.walk().conflicts
    for path in found:
        yield amiss("warning", "twin" if names.within(path, AGENT) else "conflict", path=path)
    if not found:
        yield fine("no_conflicts")


def notes(agent: Agent, resident: ResidentStatus) -> Iterator[Finding]:
    """What Home lists, less what another check has said."""
    language = agent.language
    found = [*Workers(agent).notices(), *notices.failures(agent.queue.scan())]
    found += [Notice(**one) for one in resident.get("notices", ())]
    others = [*agent.settings.problems, *agent.config_warnings, Message("problem.conflict")]
    others += agent.vault.privacy.faults
    others += [one.message for one in agent.writer.renames.of_inbox_and_library()]
    said = {*(one.render(language) for one in others), *resident.get("warnings", ())}
    said.add(say("propose.waiting", language))
    left = [one for one in dict.fromkeys(found) if one.text not in said]
    for one in left:
        yield amiss("warning", "note" if one.path else "notice", text=str(one))
    if not left:
        yield fine("notes")
