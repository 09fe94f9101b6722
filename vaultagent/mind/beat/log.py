"""Agent/Log: one line for each beat, with what it did or why it kept quiet."""

from dataclasses import dataclass

from vaultagent.insight.beats import Beat
from vaultagent.mind.character.inner_state import Snapshot, need_name
from vaultagent.mind.turn.kit import Kit
from vaultagent.psyche import needs
from vaultagent.psyche.choice import LEANINGS, Action
from vaultagent.vault.folders.day_notes import add_to_log
from vaultagent.vault.markup.inert import inert_line


@dataclass(frozen=True)
class BeatOutcome:
    action: Action
    by: str  # as in insight.beats
    told: str
    reason: str = ""  # the model's
    gate: tuple[str, ...] = ()


def write_line(kit: Kit, now: Snapshot, outcome: BeatOutcome) -> str:
    """Returns the line as it is read, without its figures."""
    language = kit.language
    felt = {name: value for name, value in now.pressures.items() if value >= 0.005}
    named = ", ".join(f"{need_name(name, language)} {value:.2f}" for name, value in felt.items())
    state = kit.say("beat.state", pressures=named or kit.say("beat.none"), mood=now.mood(language))
    parts = [outcome.told, f"“{outcome.reason}”" if outcome.reason else ""]
    parts += [kit.say(f"gate.{verdict}") for verdict in dict.fromkeys(outcome.gate)]
    line = f"{' '.join(filter(None, parts))} *{inert_line(state)}*"
    figures = Beat(
        outcome.action,
        outcome.by,
        {name: round(level, 1) for name, level in now.inner.levels.items()},
        next(iter(felt), ""),
        needs.served_by(now.needs, LEANINGS[outcome.action].earns),
        [round(value, 2) for value in now.inner.mood.bounded()],
        list(outcome.gate),
    )
    add_line(kit, f"{line} {figures.comment()}")
    return f"{kit.owner_time.wall():%H:%M} {line}"


def add_line(kit: Kit, text: str) -> None:
    add_to_log(kit.writer, kit.owner_time.wall(), text)
