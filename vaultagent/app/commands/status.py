"""`status`: the state of a vault, read from its files and from the resident if there is one."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, JsonOption, agent_for
from vaultagent.app.install import skeleton
from vaultagent.app.resident import ipc
from vaultagent.app.resident.workers import Workers
from vaultagent.app.wiring.agent import Agent
from vaultagent.channels.telegram import pairing
from vaultagent.core.wording import Language, say
from vaultagent.core.worker import Notice
from vaultagent.mind.character.inner_state import need_name
from vaultagent.search.store import counts_in
from vaultagent.vault.markup import stretches


def status(vault: FoundVault = None, as_json: JsonOption = False) -> None:
    """Show whether the agent runs, what is queued, and what needs you."""
    with agent_for(vault) as agent:
        skeleton.require(agent)
        found = gather(agent)
        for line in [json.dumps(found, indent=2)] if as_json else lines(found, agent.language):
            terminal.out(line)


def gather(agent: Agent) -> dict[str, Any]:
    """The status as `--json` prints it. Scripts read it, so never rename or remove a key."""
    resident = ipc.status(agent.paths.state)
    entries = agent.queue.scan()
    agent.catalog.refresh()
    found = Workers(agent).notices()
    found += [Notice(**notice) for notice in resident.get("notices", ())]
    now = agent.kit.inner_state.now()
    return {
        "vault": str(agent.vault.root),
        "config": str(agent.paths.config_file),
        "running": bool(resident),
        "pid": resident.get("pid"),
        "watcher": resident.get("watcher"),
        "clock": resident.get("clock"),
        "language": agent.language,
        "brain": agent.config.brain,
        "channels": _channels(agent),
        "inbox_folder": agent.vault.inbox,
        "library_folder": agent.vault.library,
        "library": agent.catalog.count(),
        "awaiting_upgrade": len(agent.catalog.awaiting_upgrade()),
        "index": _index(agent, resident),
        **agent.vitals(),
        "queue_items": [
            {
                "path": entry.path,
                "source": entry.label,
                "status": entry.status,
                "attempts": entry.attempts,
                "error": entry.error or None,
                "next_try": entry.next_try.isoformat() if entry.next_try else None,
                "progress": resident.get("progress", {}).get(entry.id),
            }
            for entry in entries
        ],
        "problems": [{"path": one.path or None, "text": one.text} for one in dict.fromkeys(found)],
        "differences": agent.kit.proposals.for_home(),
        "dormant": now.dormant,
        "pulse": now.note.get("agent_pulse") or None,
    }


def _channels(agent: Agent) -> dict[str, Any]:
    config, channels = agent.config, {}
    if config.telegram_token:
        invitation = pairing.invitation(agent.paths.pairing, agent.clock)
        owner = str(config.telegram_owner or "") or None
        code = invitation.render(agent.language) if invitation and not owner else None
        channels["telegram"] = {"owner": owner, "pairing": code}
    if config.whatsapp != "off":
        channels["whatsapp"] = {"owner": config.whatsapp_owner or None, "pairing": None}
    return channels


def _index(agent: Agent, resident: dict[str, Any]) -> dict[str, Any]:
    found = resident.get("index") or asdict(counts_in(agent.paths.index)) | {"progress": None}
    return found | {"by_meaning": agent.index.by_meaning}


def lines(status: dict[str, Any], language: Language) -> Iterator[str]:
    yield say("status.vault", language, **status)
    yield say("status.running" if status["running"] else "status.stopped", language, **status)
    yield from filter(None, [status["clock"]])
    yield say("status.brain", language, **status)
    for name, channel in status["channels"].items():
        unpaired = channel["pairing"] or say("status.unpaired", language)
        yield say("status.chat", language, name=name, owner=channel["owner"] or unpaired)
    levels = (f"{need_name(name, language)} {level:.1f}" for name, level in status["needs"].items())
    yield say("status.needs", language, needs=", ".join(levels) or "—")
    yield say("status.dormant" if status["dormant"] else "status.mood", language, **status)
    yield say("status.pulse", language, pulse=(status["pulse"] or "—").replace("T", " "))
    yield say("status.library", language, **status)
    if status["awaiting_upgrade"]:
        yield say("status.awaiting_upgrade", language, **status)
    if status["brain"] != "offline":
        yield say("status.spend", language, **status["spend"])
    if any(waiting := (status["tasks"]["open"] + status["tasks"]["working"], status["outbox"])):
        yield say("status.mind", language, tasks=waiting[0], messages=waiting[1])
    index = status["index"]
    percent = 100 * index["embedded"] // max(1, index["embedded"] + index["awaited"])
    key = "status.index" if index["by_meaning"] else "status.index_of_words"
    yield say(key, language, notes=index["notes"], percent=percent)
    counts = [f"{n} {say(f'state.{name}', language)}" for name, n in status["queue"].items() if n]
    yield say("status.queue", language, counts=", ".join(counts) or say("status.empty", language))
    for item in status["queue_items"]:
        detail = item["error"] or ""
        if progress := item["progress"]:
            detail = say(f"stage.{progress['stage']}", language)
            detail += "" if progress["fraction"] is None else f" {progress['fraction']:.0%}"
        state = say(f"state.{item['status']}", language)
        yield f"  {state}: {item['source']}" + (f"\n      {detail}" if detail else "")
    if status["problems"]:
        yield f"{say('home.heading', language)}:"
    for problem in status["problems"]:
        yield f"  {Notice(problem['text'], problem['path'] or '')}"
        difference = stretches.unescaped(status["differences"].get(problem["path"], ""))
        for line in difference.splitlines():
            if line.strip() and not line.startswith("```"):
                yield f"    {line}"
