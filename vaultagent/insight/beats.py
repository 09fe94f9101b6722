"""The figures of a beat, kept in a comment at the end of its line in Agent/Log."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import date, datetime, time

from vaultagent.insight import days
from vaultagent.psyche.choice import LEANINGS
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import LOG

_LINE = re.compile(r"^- (\d\d):(\d\d) .* %%(\{.*\})%%$", re.MULTILINE)


@dataclass(frozen=True)
class Beat:
    """One beat's figures. Levels, pressures and mood are as they were when the agent chose."""

    action: str
    by: str  # model or rule; idle or dormant with nothing to choose from; failed
    levels: dict[str, float]
    pressed: str  # the need under most pressure, if any is under some
    serves: list[str]  # the needs that the action can feed
    mood: list[float]
    gate: list[str] = field(default_factory=list)  # what became of each message

    @property
    def had_a_choice(self) -> bool:
        return self.by in ("model", "rule")

    def comment(self) -> str:
        return f"%%{json.dumps(asdict(self), separators=(',', ':'))}%%"


def read(vault: Vault, since: date = date.min) -> Iterator[tuple[datetime, Beat]]:
    """The logged beats with their wall times, oldest first. A mangled line is passed over."""
    for day, note in days.notes(vault, LOG, since):
        for hour, minute, figures in _LINE.findall(note.text):
            with suppress(ValueError, TypeError, AttributeError):
                beat = Beat(**json.loads(figures))
                in_range = all(abs(n) <= 10 for n in (*beat.mood, *beat.levels.values()))
                if beat.action in LEANINGS and len(beat.mood) == 3 and in_range:
                    yield datetime.combine(day, time(int(hour), int(minute))), beat
