"""Agent/Watched.md: what the agent has looked at in `watched_folders` and in the agenda."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Literal

from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.core.errors import Failure
from vaultagent.mind.agenda.items import text_of
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.text.dates import days_in
from vaultagent.vault.disk.listing import Listing, Stamp
from vaultagent.vault.layout import AGENT, WATCHED
from vaultagent.vault.markup import block_ids, markdown
from vaultagent.vault.note import TEXT_SUFFIXES

NEAR = timedelta(days=2)  # a date in a note brings it back so long before

_ROW = re.compile(
    r'^(new|seen|old|coming) (\d{1,11}) (\S+) (\w+) (?:([\d-]+) (\d) )?(".*")$', re.MULTILINE
)
_TICKED = re.compile(r"^[ \t]*[-*+] \[[xX-]\].*", re.MULTILINE)
_MOST_TRIES = 3
_DAY = 86_400
_BACKLOG = 30  # only so many of the newest files count in a folder that is newly watched
_SHORT = 500  # characters; a longer text is remembered in the cache, to tell what has changed


@dataclass(frozen=True)
class _Row:
    state: str  # new: not yet looked at; old: looked at again for having sat too long
    since: int  # when it last changed, in Unix time
    stamp: str
    version: str
    due: str = "-"  # the next day that it names and has not been looked at for
    tries: int = 0  # looks in a row that got no usable answer


@dataclass(frozen=True)
class WatchItem:
    path: str
    why: Literal["changed", "stale", "coming", "near"]
    version: str
    days: int = 0
    due: str = ""  # a day that it names, and that has come near since the last look
    tries: int = 0


class Watched:
    def __init__(self, kit: Kit, cache: Path) -> None:
        self._kit = kit
        self._vault = unscreened(kit.notes)
        self._cache = cache

    def items(self, wait_for_quiet: bool) -> list[WatchItem]:
        """What wants a look, the most pressing first. The record is brought up to date."""
        kit, known = self._kit, self._rows()
        now, settings = kit.owner_time.now().timestamp(), kit.vault.settings
        rows = self._surveyed(known)
        coming = self._coming()
        rows |= {path: row for path, row in known.items() if coming.get(path) == row.version}
        if rows != known:
            self._follow(known, rows)
            self._write(rows)
        found, horizon = [], str(kit.owner_time.today() + NEAR)
        for path, version in coming.items():
            if path not in rows or rows[path].tries:
                tries = rows[path].tries if path in rows else 0
                found.append(WatchItem(path, "coming", version, tries=tries))
        for path, row in sorted(rows.items(), key=lambda item: item[1].since):
            age, due = now - row.since, row.due if "-" < row.due <= horizon else ""
            one = WatchItem(path, "changed", row.version, int(age / _DAY), due, row.tries)
            if row.state in ("new", "seen") and 0 < settings.stale_days <= age / _DAY:
                found.append(replace(one, why="stale"))
            elif row.state != "new":
                found += [replace(one, why="near")] if due else []
            elif not (wait_for_quiet and 0 <= age < settings.quiet_seconds):
                found.append(one)
        return sorted(found, key=lambda one: (one.tries, one.why == "stale" and not one.due))

    def text_of(self, item: WatchItem) -> str:
        """Of a long note, the lines with a near date come first, and a change shows what is new."""
        if item.why == "coming":
            note = self._kit.notes.peek(item.path)
            return f"{note.get('agent_due')}: {text_of(note)}" if note else ""
        text, today = self._read(item.path) or "", self._kit.owner_time.today()
        if len(text) <= _SHORT:
            return text
        lines, written = text.split("\n"), today - timedelta(item.days + 1)
        soon = {today + timedelta(ahead) for ahead in range(NEAR.days + 1)}
        near = [line for line in lines if soon & _days(line, written)]
        before = load_json(self._copy(item.path)) if item.why == "changed" else None
        if isinstance(before, list):
            known = set(before)
            lines = [text[:150], "…", *(line for line in lines if digest(line) not in known)]
        return "\n".join([*near, "…", *lines] if near else lines)

    def looked_at(self, items: list[WatchItem]) -> None:
        rows, beyond = self._rows(), self._kit.owner_time.today() + NEAR + timedelta(1)
        for one in items:
            if one.why == "coming":
                rows[one.path] = _Row("coming", 0, "-", one.version)
            elif (row := rows.get(one.path)) and row.version == one.version:
                text = self._read(one.path) or ""
                state = {"stale": "old", "changed": "seen"}.get(one.why, row.state)
                due = _next_day(text, row.since, beyond)
                rows[one.path] = replace(row, state=state, due=due, tries=0)
                self._keep_copy(one.path, text)
        self._write(rows)

    def unanswered(self, items: list[WatchItem]) -> list[WatchItem]:
        """Count a look with no usable answer. Returns the items that are now given up on."""
        rows = self._rows()
        for one in items:
            row = rows.get(one.path, _Row("coming", 0, "-", one.version))
            rows[one.path] = replace(row, tries=min(_MOST_TRIES, one.tries + 1))
        self._write(rows)
        given_up = [one for one in items if one.tries + 1 >= _MOST_TRIES]
        self.looked_at(given_up)
        return given_up

    def _follow(self, known: dict[str, _Row], rows: dict[str, _Row]) -> None:
        """A note was renamed if its text is at a new path, and may have been if it is just gone."""
        unprompted, arrived = self._kit.unprompted, [path for path in rows if path not in known]
        by_version = {rows[path].version: path for path in arrived}
        for old in sorted(unprompted.subjects() & known.keys()):
            version = known[old].version
            if version in by_version and (old not in rows or rows[old].version != version):
                unprompted.follow(old, by_version[version])
            elif old not in rows:
                for new in (path for path in arrived if rows[path].state == "new"):
                    unprompted.follow(old, new, f"{new} {self._read(new) or ''}")

    def _coming(self) -> dict[str, str]:
        """The agenda's next day. A plain reminder is left to ring by itself."""
        kit, found = self._kit, {}
        for note in kit.agenda.unscreened_items():
            due = kit.agenda.due(note)
            wanted = note.get("agent_item") in ("", "date", "follow-up") and not note.ticked("done")
            soon = due and timedelta(hours=1) < due - kit.owner_time.now() <= timedelta(days=1)
            if wanted and soon and kit.notes.shared(note):
                found[note.path] = digest(note.get("agent_due"))
        return found

    def _surveyed(self, known: dict[str, _Row]) -> dict[str, _Row]:
        """A row for each watched file, and one a folder to tell its first survey from the rest."""
        vault, rows = self._vault, {}
        now = int(self._kit.owner_time.now().timestamp())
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
                elif first and rank >= _BACKLOG:
                    due = _next_day(text, since, self._kit.owner_time.today())
                    rows[path] = _Row("old", since, mark, version, due)
                    self._keep_copy(path, text)
                else:
                    rows[path] = _Row("new", since, mark, version, old.due if old else "-")
        return rows

    def _listing(self, folder: str) -> Listing:
        vault, privacy = self._vault, self._vault.privacy
        listing = vault.walk(folder, [*privacy.folders, vault.processed, vault.attachments])
        own = folder.split("/")[0].casefold() == AGENT.casefold()  # it would wake itself for ever
        files = {p: s for p, s in listing.files.items() if not own and not privacy.is_private(p)}
        return Listing(files, unavailable=listing.unavailable)

    def _read(self, path: str) -> str | None:
        """A file's text. Empty if it is not text, and None if it is not to be looked at now."""
        if not path.lower().endswith(TEXT_SUFFIXES):
            return ""
        with suppress(Failure, OSError):
            if note := self._kit.notes.peek(path):
                return None if note.ticked("draft") else block_ids.without_given(note.text).strip()
        return None

    def _copy(self, path: str) -> Path:
        return self._cache / f"{digest(path)}.json"

    def _keep_copy(self, path: str, text: str) -> None:
        if len(text) > _SHORT:
            save_json(self._copy(path), [digest(line) for line in text.split("\n")])

    def _rows(self) -> dict[str, _Row]:
        note, rows = self._vault.read(WATCHED), {}
        for found in _ROW.finditer(note.text if note else ""):
            state, since, stamp, version, due, tries, path = found.groups("")
            with suppress(ValueError):
                row = _Row(state, int(since), stamp, version, due or "-", int(tries or 0))
                rows[json.loads(path)] = row
        return rows

    def _write(self, rows: dict[str, _Row]) -> None:
        lines = [
            f"{r.state} {r.since} {r.stamp} {r.version} {r.due} {r.tries} "
            + markdown.as_json(path, ascii_only=False)
            for path, r in sorted(rows.items())
        ]
        table = markdown.fence("\n".join(lines), "text")
        text = f"{self._kit.say('watched.help')}\n\n{table}\n"
        self._kit.writer.put(WATCHED, text, "beat")


def _days(text: str, written: date) -> set[date]:
    return days_in(_TICKED.sub("", text), written)


def _next_day(text: str, since: int, earliest: date) -> str:
    days = _days(text, datetime.fromtimestamp(since, UTC).date() - timedelta(1))
    return min((str(day) for day in days if day >= earliest), default="-")


def _seconds(stamp: Stamp) -> int:
    return max(0, stamp.mtime_ns // 10**9)
