"""Agent/Watched.md: what the agent has looked at in `watched_folders` and in the agenda."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Literal

from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.core.errors import Failure
from vaultagent.core.wording import say
from vaultagent.mind.agenda import text_of
from vaultagent.mind.turn import Kit
from vaultagent.vault import markdown
from vaultagent.vault.files import AGENT, WATCHED, Listing, Stamp

_ROW = re.compile(r'^(new|seen|old|coming) (\d{1,12}) (\S+) (\w+) (".*")$', re.MULTILINE)
_TEXT_SUFFIXES = (".md", ".markdown", ".txt")
_DAY = 86_400
_BACKLOG = (
    30  # of a folder that has just come to be watched, only so many of its newest files count
)
_SHORT = 500  # characters; a longer text is remembered in the cache, to tell what has changed


@dataclass(frozen=True)
class _Row:
    state: str  # new: not yet looked at; old: looked at again for having sat too long
    since: int  # when it last changed, in Unix time
    stamp: str
    version: str


@dataclass(frozen=True)
class Sighting:
    path: str
    why: Literal["changed", "stale", "coming"]
    version: str
    days: int = 0


class Watched:
    def __init__(self, kit: Kit, cache: Path) -> None:
        self._kit = kit
        self._cache = cache

    def sightings(self, patient: bool) -> list[Sighting]:
        """What wants a look, the most pressing first. The record is brought up to date."""
        kit, known = self._kit, self._rows()
        now, settings = kit.calendar.now().timestamp(), kit.vault.settings
        rows = self._surveyed(known)
        coming = self._coming()
        rows |= {path: row for path, row in known.items() if coming.get(path) == row.version}
        if rows != known:
            self._write(rows)
        found = [Sighting(path, "coming", due) for path, due in coming.items() if path not in rows]
        for path, row in sorted(rows.items(), key=lambda item: item[1].since):
            typing = patient and 0 <= now - row.since < settings.quiet_seconds
            if row.state == "new" and not typing:
                found.append(Sighting(path, "changed", row.version))
        for path, row in rows.items():
            if row.state == "seen" and 0 < settings.stale_days <= (now - row.since) / _DAY:
                found.append(Sighting(path, "stale", row.version, int((now - row.since) / _DAY)))
        return found

    def text_of(self, sighting: Sighting) -> str:
        """Of a long note that has changed, its opening and the lines that are new."""
        if sighting.why == "coming":
            note = self._kit.vault.read(sighting.path)
            return f"{note.get('agent_due')}: {text_of(note)}" if note else ""
        text = self._read(sighting.path) or ""
        before = load_json(self._copy(sighting.path)) if sighting.why == "changed" else None
        if not isinstance(before, list) or len(text) <= _SHORT:
            return text
        known = set(before)
        new = [line for line in text.split("\n") if digest(line) not in known]
        return "\n".join([text[:150], "…", *new])

    def looked_at(self, sightings: list[Sighting]) -> None:
        rows = self._rows()
        for one in sightings:
            if one.why == "coming":
                rows[one.path] = _Row("coming", 0, "-", one.version)
            elif (row := rows.get(one.path)) and row.version == one.version:
                rows[one.path] = replace(row, state="old" if one.why == "stale" else "seen")
                self._keep_copy(one.path, self._read(one.path) or "")
        self._write(rows)

    def _coming(self) -> dict[str, str]:
        """The agenda's next day. A plain reminder is left to ring by itself."""
        kit, found = self._kit, {}
        for note in kit.agenda.open_items():
            due = kit.agenda.due(note)
            wanted = note.get("agent_item") in ("", "date", "follow-up") and not note.ticked("done")
            soon = due and timedelta(hours=1) < due - kit.calendar.now() <= timedelta(days=1)
            if wanted and soon and not kit.vault.keeps_back(note):
                found[note.path] = digest(note.get("agent_due"))
        return found

    def _surveyed(self, known: dict[str, _Row]) -> dict[str, _Row]:
        """A folder has a row too, which tells its first survey from later ones."""
        vault, rows = self._kit.vault, {}
        now = int(self._kit.calendar.now().timestamp())
        by_version = {row.version: row for row in known.values()}
        for folder in vault.settings.watched_folders:
            listing = self._listing(folder)
            first, rows[f"{folder}/"] = f"{folder}/" not in known, _Row("old", 0, "-", "folder")
            inside = (path for path in known if path.startswith(f"{folder}/"))
            rows |= {path: known[path] for path in inside if not listing.lacks(path)}
            newest = sorted(listing.files.items(), key=lambda item: -item[1].mtime_ns)
            for rank, (path, stamp) in enumerate(newest):
                old, mark = known.get(path), f"{stamp.size}:{stamp.mtime_ns}"
                if old and old.stamp == mark:
                    continue
                if (text := self._read(path)) is None:
                    rows.pop(path, None)
                    continue
                version, since = digest(text or f"{path} {stamp.size}"), min(now, _seconds(stamp))
                # Touched, renamed or copied, it has nothing new to say.
                same = by_version.get(version)
                if same and (not old or old.version == version):
                    rows[path] = replace(old or same, stamp=mark)
                elif first and (rank >= _BACKLOG or now - since > _DAY):
                    rows[path] = _Row("old" if rank >= _BACKLOG else "seen", since, mark, version)
                    self._keep_copy(path, text)
                else:
                    rows[path] = _Row("new", since, mark, version)
        return rows

    def _listing(self, folder: str) -> Listing:
        vault = self._kit.vault
        listing = vault.walk(folder, [*vault.private_folders, vault.processed, vault.attachments])
        own = folder.split("/")[0].casefold() == AGENT.casefold()  # it would wake itself for ever
        files = {p: s for p, s in listing.files.items() if not own and not vault.is_private(p)}
        return Listing(files, unavailable=listing.unavailable)

    def _read(self, path: str) -> str | None:
        """Empty for a file that is not text. None for one that is not to be looked at now."""
        if not path.lower().endswith(_TEXT_SUFFIXES):
            return ""
        with suppress(Failure, OSError):
            if (note := self._kit.vault.read(path)) and not self._kit.vault.keeps_back(note):
                return None if note.ticked("draft") else note.text.strip()
        return None

    def _copy(self, path: str) -> Path:
        return self._cache / f"{digest(path)}.json"

    def _keep_copy(self, path: str, text: str) -> None:
        if len(text) > _SHORT:
            save_json(self._copy(path), [digest(line) for line in text.split("\n")])

    def _rows(self) -> dict[str, _Row]:
        note, rows = self._kit.vault.read(WATCHED), {}
        for state, since, stamp, version, path in _ROW.findall(note.text if note else ""):
            with suppress(ValueError):
                rows[json.loads(path)] = _Row(state, int(since), stamp, version)
        return rows

    def _write(self, rows: dict[str, _Row]) -> None:
        lines = [
            f"{r.state} {r.since} {r.stamp} {r.version} {json.dumps(path, ensure_ascii=False)}"
            for path, r in sorted(rows.items())
        ]
        table = markdown.fence("\n".join(lines).replace("<", "\\u003c"), "text")
        text = f"{say('watched.help', self._kit.language)}\n\n{table}\n"
        if not self._kit.writer.create(WATCHED, text, "beat"):
            self._kit.writer.edit(WATCHED, lambda _: text, "beat")


def _seconds(stamp: Stamp) -> int:
    return max(0, stamp.mtime_ns // 10**9)
