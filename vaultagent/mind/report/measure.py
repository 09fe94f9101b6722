"""`report`: whether the personality works, measured from the vault alone."""

from collections import Counter, defaultdict
from dataclasses import asdict
from datetime import date, datetime, timedelta
from typing import Any

from vaultagent.core.wording import LANGUAGES, say
from vaultagent.insight import charts, coherence, days, rumination
from vaultagent.insight.beats import Beat
from vaultagent.mind.messages import conversations, spend_note
from vaultagent.mind.messages.conversations import Utterance
from vaultagent.mind.report import report_note
from vaultagent.mind.report.report_note import Chart
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.psyche.appraisal import normalised
from vaultagent.vault.layout import CONVERSATIONS, SPEND
from vaultagent.vault.markup import markdown
from vaultagent.vault.note import number

_ANSWERED_WITHIN = timedelta(days=1)


def coherence_of(lived: list[Beat]) -> dict[str, dict[str, Any]]:
    """A rule picks by pressure, so its beats cohere by construction, and are kept apart."""
    groups = {"all": lived} | {by: [b for b in lived if b.by == by] for by in ("model", "rule")}
    return {name: asdict(coherence.of(group)) for name, group in groups.items()}


def measure(kit: Kit, since: date) -> dict[str, Any]:
    """The report in its JSON form, whose keys scripts rely on."""
    vault, lived = unscreened(kit.notes), kit.inner_state.beats_since(since)
    logs = days.notes(vault, CONVERSATIONS, since)
    said = [line for day, note in logs for line in conversations.lines_in(day, note)]
    entries, spent = rumination.entries(vault, since), spend_note.by_day(vault.read(SPEND))
    marked = Counter(marker for entry in entries for marker in entry.markers)
    sent = [wall for wall, beat in lived if "sent" in beat.gate]
    owners = [line.wall for line in said if line.by_owner]
    answered = sum(any(one <= at <= one + _ANSWERED_WITHIN for at in owners) for one in sent)
    by_day: dict[date, list[Beat]] = defaultdict(list)
    for wall, beat in lived:
        by_day[wall.date()].append(beat)
    return {
        "since": since.isoformat(),
        "beats": dict(Counter(beat.by for _, beat in lived)),
        "coherence": coherence_of([beat for _, beat in lived]),
        "rumination": {
            "entries": len(entries),
            "markers": {name: marked[name] for name in rumination.MARKERS},
            "high": rumination.is_high(entries),
        },
        "voice": _voice(kit, [line for line in said if not line.by_owner]),
        "messages": {"from_owner": len(owners), "unprompted": len(sent), "answered": answered},
        "spend": {day: asdict(one) for day, one in spent.items() if day >= since.isoformat()},
        "days": {day.isoformat(): _day(found) for day, found in by_day.items()},
    }


def write(kit: Kit, found: dict[str, Any]) -> str:
    def told(key: str, **values: object) -> str:
        return kit.say(f"report.{key}", **values)

    def section(name: str, text: str) -> str:
        return f"## {told(name)}\n\n{text}"

    def reading(key: str) -> str:
        return markdown.quoted(f"[!question] {told('interpretation')}\n{told(key)}")

    def chart(name: str, series: dict[str, dict[str, float]], most: float) -> list[Chart]:
        dated = {
            label: [(datetime.fromisoformat(day), value) for day, value in one.items()]
            for label, one in series.items()
        }
        if not any(dated.values()):
            return []
        return [Chart(name, charts.lines(told(f"chart_{name}"), dated, 0, most))]

    rows = [told("coherence_head").split("|")]
    for name, one in found["coherence"].items():
        shares = ("—" if one[key] is None else f"{one[key]:.0%}" for key in ("share", "chance"))
        rows.append([told(f"by_{name}"), str(one["beats"]), *shares])
    every_day = {day: one["coherence"] for day, one in found["days"].items()}
    daily = {day: one for day, one in every_day.items() if one["beats"]}
    trend = {told(k): {day: one[k] for day, one in daily.items()} for k in ("share", "chance")}
    markers = {kit.say(f"marker.{name}"): n for name, n in found["rumination"]["markers"].items()}
    entries, spend = found["rumination"]["entries"], found["spend"]
    calls = {day: float(one["calls"]) for day, one in spend.items()}
    lived = kit.inner_state.beats_since(date.fromisoformat(found["since"]))
    bars = charts.bars(told("chart_rumination"), markers, entries) if entries else ""
    dollars = sum(one["usd"] for one in spend.values())
    blocks: list[str | Chart] = [
        told("lead", since=found["since"], beats=len(lived)),
        section("coherence", told("coherence_how")),
        markdown.table(rows),
        *chart("coherence", trend, 1),
        reading(_verdict(found["coherence"]["model"])),
        section("rumination", told("rumination_how", count=entries)),
        *([Chart("rumination", bars)] if bars else []),
        reading("ruminating" if found["rumination"]["high"] else "not_ruminating"),
        section("voice", told("voice_figures", **found["voice"])),
        *chart("voice", {told("drifting"): found["voice"]["share_by_week"]}, 1),
        f"## {told('inner')}",
        *report_note.beat_charts(lived, kit.language),
        section("cost", told("message_figures", **found["messages"])),
        told("spend_figures", calls=int(sum(calls.values())), usd=dollars),
        *chart("calls", {told("calls"): calls}, max([*calls.values(), 1])),
    ]
    return report_note.write(kit, told("title"), blocks)


def _day(lived: list[Beat]) -> dict[str, Any]:
    """One day's figures. Needs and mood are those of its last beat."""
    last = lived[-1]
    return {"coherence": asdict(coherence.of(lived)), "needs": last.levels, "mood": last.mood}


def _voice(kit: Kit, replies: list[Utterance]) -> dict[str, Any]:
    listed = "|".join(say("report.generic", language) for language in LANGUAGES)
    generic = [normalised(one) for one in listed.split("|")]
    banned = [bool(kit.identity.banned_phrases_in(line.text)) for line in replies]
    bland = [any(one in normalised(line.text) for one in generic) for line in replies]
    weeks: dict[str, list[bool]] = defaultdict(list)
    for line, *slips in zip(replies, banned, bland, strict=True):
        weeks[f"{line.wall.date() - timedelta(line.wall.weekday())}"].append(any(slips))
    return {
        "replies": len(replies),
        "banned": sum(banned),
        "generic": sum(bland),
        "rewritten": int(number(kit.inner_state.now().note, "agent_slips")),
        "share_by_week": {week: round(sum(one) / len(one), 3) for week, one in weeks.items()},
    }


def _verdict(model: dict[str, Any]) -> str:
    """Above chance means by two standard errors."""
    if model["beats"] < 20:
        return "too_few"
    error = (model["chance"] * (1 - model["chance"]) / model["beats"]) ** 0.5
    return "above_chance" if model["share"] > model["chance"] + 2 * error else "at_chance"
