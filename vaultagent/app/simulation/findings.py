"""What a simulation showed, as figures and as a note with charts."""

from collections import Counter
from datetime import timedelta
from statistics import median
from typing import Any

from vaultagent.app.simulation.run import SimulatedHistory
from vaultagent.app.simulation.script import Script
from vaultagent.core.settings import Settings
from vaultagent.mind.character.inner_state import need_name
from vaultagent.mind.messages import quiet_hours
from vaultagent.mind.report import report_note
from vaultagent.mind.turn.kit import Kit
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.inert import inert_line


def figures(history: SimulatedHistory, script: Script, settings: Settings) -> dict[str, Any]:
    """The figures as `simulate --json` prints them. Scripts read these keys."""
    beats = [beat for _, beat in history.beats]
    return {
        "traits": history.traits,
        "beats": len(beats),
        "failed_beats": sum(beat.by == "failed" for beat in beats),
        "dormant_beats": sum(history.dormant),
        "dormant_at_end": history.dormant[-1],
        "model_calls": history.calls,
        "actions": dict(Counter(b.action for b in beats if b.had_a_choice).most_common()),
        "replies": sum(one.is_reply for one in history.received),
        "unprompted_messages": sum("sent" in beat.gate for beat in beats),
        "gate": dict(Counter(verdict for beat in beats for verdict in beat.gate).most_common()),
        "alerts": _alerts(history, script, settings),
        "needs": beats[-1].levels,
        "recovery": _recovery(history),
    }


def _recovery(history: SimulatedHistory) -> dict[str, float] | None:
    """Connection in the last dormant beat, and in the one after it."""
    levels = [beat.levels.get("connection", 0) for _, beat in history.beats]
    dormant = history.dormant
    ends = (at for at in range(1, len(levels)) if dormant[at - 1] and not dormant[at])
    return next(({"before": levels[at - 1], "after": levels[at]} for at in ends), None)


def _alerts(history: SimulatedHistory, script: Script, settings: Settings) -> dict[str, Any]:
    unprompted = [one for one in history.received if not one.is_reply]
    links = {path: markdown.wikilink(path) for path in script.matters}
    told = {path: [one for one in unprompted if link in one.text] for path, link in links.items()}
    worth = [path for path, matter in script.matters.items() if matter.kind == "alert"]
    waits = [told[path][0].after - script.matters[path].after for path in worth if told[path]]
    walls = [one.wall for ones in told.values() for one in ones]
    return {
        "worth_one": len(worth),
        "others": len(told) - len(worth),
        "missed": sum(not told[path] for path in worth),
        "unwanted": sum(bool(ones) for path, ones in told.items() if path not in worth),
        "repeats": sum(len(ones[1:]) for ones in told.values()),
        "in_quiet_hours": sum(quiet_hours.in_quiet_hours(settings, wall) for wall in walls),
        "median_minutes": round(median(map(timedelta.total_seconds, waits)) / 60)
        if waits
        else None,
    }


def lines(found: dict[str, Any], kit: Kit) -> list[str]:
    traits = ", ".join(f"{name} {value:g}" for name, value in found["traits"].items())
    actions = ", ".join(f"{kit.say(f'action.{a}')} {n}" for a, n in found["actions"].items())
    needs = ", ".join(f"{need_name(name, kit.language)} {n}" for name, n in found["needs"].items())
    told = [
        kit.say("simulation.setting", **found | {"traits": traits}),
        kit.say("simulation.beats", **found),
        kit.say("simulation.actions", actions=actions or "—"),
        kit.say("simulation.messages", **found),
    ]
    if found["alerts"]["worth_one"]:
        told.append(kit.say("simulation.alerts", **found["alerts"]))
    return [*told, kit.say("simulation.needs", needs=needs or "—")]


def write(kit: Kit, found: dict[str, Any], history: SimulatedHistory) -> str:
    listed = markdown.listing([inert_line(line) for line in lines(found, kit)])
    about = kit.say(f"simulation.about_{found['brain']}")
    charts = report_note.beat_charts(history.beats, kit.language)
    return report_note.write(kit, kit.say("simulation.title"), [listed, about, *charts])
