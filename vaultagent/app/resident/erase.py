"""Carry out a `forget` that the owner has confirmed: in the vault, and in all that is outside it.

The plan is saved first and deleted last, so whoever next holds the vault's lock finishes it.
"""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from vaultagent.app.wiring.agent import Agent
from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.mind.forget.removal import Removal, Trace, remove, scrub_journal

_CACHED_TEXTS = ("replies", "answers", "watched")


def save(agent: Agent, removal: Removal) -> None:
    save_json(_folder(agent) / f"{digest(removal.wanted)}.json", asdict(removal))


def is_pending(agent: Agent) -> bool:
    return any(_folder(agent).glob("*.json"))


def finish(agent: Agent, rewrite_home: Callable[[], None]) -> None:
    """Carry out every saved plan. The caller holds the vault's lock."""
    for file in sorted(_folder(agent).glob("*.json")):
        if saved := load_json(file):
            traces = [Trace(**one) for one in saved["traces"]]
            _erase(agent, Removal(**saved | {"traces": traces}), rewrite_home)
        for done in (*_folder(agent).glob("*.tmp"), file):  # the first are plans saved in part
            done.unlink(missing_ok=True)


def _erase(agent: Agent, removal: Removal, rewrite_home: Callable[[], None]) -> None:
    """The journal comes after every change to the vault, so that it loses its record of them."""
    with agent.writer.turn():
        remove(agent.kit, removal)
        rewrite_home()
        scrub_journal(agent.kit, removal)
    for name in _CACHED_TEXTS:
        shutil.rmtree(agent.paths.cache / name, ignore_errors=True)
    for log in agent.paths.log.parent.glob(f"{agent.paths.log.name}*"):
        with suppress(FileNotFoundError):
            lines = log.read_text("utf-8", "replace").splitlines(keepends=True)
            if (kept := [line for line in lines if not removal.is_in(line)]) != lines:
                log.write_text("".join(kept), "utf-8")  # in place, since it is open
    agent.index.scrub()


def _folder(agent: Agent) -> Path:
    return agent.paths.state / "forgetting"
