"""The record of every change to the vault, with what it replaced. It lives outside the vault."""

import base64
import json
from datetime import timedelta
from pathlib import Path
from typing import Literal

from vaultagent.core.clock import Clock

KEPT_DAYS = 30

Action = Literal["create", "edit", "move", "delete"]


class Journal:
    """One JSON object per line, one file per day."""

    def __init__(self, folder: Path, clock: Clock) -> None:
        self._folder = folder
        self._clock = clock

    def record(
        self,
        job: str,
        action: Action,
        path: str,
        *,
        before: bytes | None = None,
        after_sha256: str | None = None,
        to: str | None = None,
        before_size: int | None = None,
    ) -> None:
        """An edit that only appends gives `before_size`: a day's record grows by many such."""
        now = self._clock.now()
        entry = {
            "time": now.isoformat(timespec="seconds"),
            "job": job,
            "action": action,
            "path": path,
            "to": to,
            "before_base64": None if before is None else base64.b64encode(before).decode(),
            "before_size": before_size,
            "after_sha256": after_sha256,
        }
        file = self._folder / f"{now.date()}.jsonl"
        if not file.exists():
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._expire(f"{now.date() - timedelta(days=KEPT_DAYS)}")
        with file.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(entry) + "\n")

    def knows(self, sha256: str) -> bool:
        for file in self._folder.glob("*.jsonl"):
            with file.open("rb") as lines:
                if any(sha256.encode() in line[-100:] for line in lines):
                    return True
        return False

    def _expire(self, oldest_day: str) -> None:
        for file in self._folder.glob("*.jsonl"):
            if file.stem < oldest_day:
                file.unlink(missing_ok=True)
