"""What the scripted owner does, and when. The same days always give the same script."""

import random
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from importlib import resources
from typing import Any, Literal

from vaultagent.core.wording import Language
from vaultagent.vault.layout import SEEDS, TASKS
from vaultagent.vault.markup import properties

WATCHED_FOLDER = "Watched"

_ALERTS, _OTHERS = 24, 200  # in thirty days


@dataclass(frozen=True)
class Event:
    after: timedelta
    kind: Literal["say", "write", "watched", "discard"]
    text: str = ""
    path: str = ""


@dataclass(frozen=True)
class ScriptedNote:
    """A note in the watched folder. Only an `alert` is worth a message."""

    kind: str
    after: timedelta
    messages: tuple[str, ...]


@dataclass
class Script:
    words: dict[str, Any]
    events: list[Event] = field(default_factory=list)
    matters: dict[str, ScriptedNote] = field(default_factory=dict)  # by path


def script_for(owner: str, days: int, language: Language, inbox: str) -> Script:
    file = resources.files("vaultagent.app.simulation") / "scripts" / f"{language}.toml"
    script, rng = Script(tomllib.loads(file.read_text(encoding="utf-8"))), random.Random(days)
    if owner == "returning":
        script.events = [Event(timedelta(days=days, hours=10), "say", script.words["return"])]
    elif owner == "busy":
        daily = [one for day in range(days) for one in _day(script.words, day, inbox, rng)]
        script.events = sorted([*daily, *_watched(script, days, rng)], key=lambda one: one.after)
    return script


def _day(words: dict[str, Any], day: int, inbox: str, rng: random.Random) -> Iterator[Event]:
    def at(hour: float) -> timedelta:
        return timedelta(days=day, hours=hour + rng.random())

    topics = list(words["topics"])
    for hour in (9, 14, 20) if day % 7 < 5 else ():  # the agent is left alone at weekends
        text = rng.choice(words["messages"]).format(topic=rng.choice(topics))
        yield Event(at(hour), "say", text)
    for number, hour in enumerate((9, 14), 2 * day + 1):
        topic = rng.choice(topics)
        title, sentences = f"{topic.capitalize()} {number}", words["topics"][topic].split(". ")
        fields = {"title": title, "source": f"https://example.org/{number}", "tags": "clippings"}
        body = ". ".join(one.rstrip(".") for one in rng.sample(sentences, 3)) + ".\n"
        yield Event(at(hour), "write", properties.compose(fields, body), f"{inbox}/{title}.md")
    if day % 5 == 0 and day // 5 < len(topics):
        yield Event(at(9), "write", topics[day // 5], f"{SEEDS}/{topics[day // 5]}.md")
    if day % 3 == 1:
        text = words["tasks"][rng.choice(["do", "do", "propose", "decline"])]
        yield Event(at(14), "write", text.format(topic=rng.choice(topics)), f"{TASKS}/{day}.md")
    if day % 2:
        yield Event(at(9), "say", words["reminder"])
        yield Event(at(20), "discard")


def _watched(script: Script, days: int, rng: random.Random) -> Iterator[Event]:
    """Notes for the watched folder, until the last day. Each alert is saved again, with no news."""
    words = script.words
    others = [kind for kind in words["watched"] if kind != "alert"]
    kinds = ["alert"] * round(_ALERTS * days / 30) + rng.choices(others, k=_OTHERS * days // 30)
    rng.shuffle(kinds)
    for number, kind in enumerate(kinds, 101):
        name, after = rng.choice(words["names"]), timedelta(max(0.5, days - 1) * rng.random())
        wordings = rng.choice(words["watched"][kind])
        text, *said = (one.format(n=number, name=name) for one in wordings)
        path = f"{WATCHED_FOLDER}/{name} {number}.md"
        script.matters[path] = ScriptedNote(kind, after, tuple(said))
        yield Event(after, "watched", text, path)
        if kind == "alert":
            again = after + timedelta(hours=rng.uniform(2, 20))
            yield Event(again, "watched", f"{text}\n\n{words['model']['edit']}", path)
