"""What one check has found."""

from dataclasses import dataclass
from typing import Literal

from vaultagent.core.wording import Message

Level = Literal["ok", "warning", "fault"]


@dataclass(frozen=True)
class Finding:
    level: Level
    text: Message
    fix: Message | None = None


def fine(key: str, /, **values: object) -> Finding:
    return Finding("ok", Message(f"doctor.{key}", **values))


def amiss(level: Level, key: str, /, **values: object) -> Finding:
    """A warning or a fault. `key` names a sentence under [doctor] and one under [remedy]."""
    return Finding(level, Message(f"doctor.{key}", **values), Message(f"remedy.{key}", **values))
