"""Which passages a search may return."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from vaultagent.search.passages import without_markup
from vaultagent.text.words import without_accents
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import AGENT
from vaultagent.vault.names import name_key
from vaultagent.vault.note_table import NoteTable


@dataclass(frozen=True)
class Filters:
    """What a hit must be: in any of the folders, of any of the kinds, and with all of the rest."""

    folders: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    without: tuple[str, ...] = ()  # folders
    where: tuple[tuple[str, str], ...] = ()  # properties; an empty value stands for any
    first_hand: bool = False
    # Only for the owner's own terminal. Whatever goes to a model or a chat leaves this off.
    with_private: bool = False


@dataclass(frozen=True)
class Condition:
    """SQL about a note `n` and its passage `p`."""

    sql: str = "1"
    values: tuple[object, ...] = ()

    def also(self, sql: str, *values: object) -> "Condition":
        return Condition(f"{self.sql} AND ({sql})", (*self.values, *values))

    def inside(self, *folders: str) -> "Condition":
        within = _within(folders)
        return self.also(within.sql, *within.values)

    def outside(self, *folders: str) -> "Condition":
        within = _within(folders)
        return self.also(f"NOT ({within.sql})", *within.values)


def condition_of(filters: Filters, vault: Vault) -> Condition:
    """The filters as SQL. Private notes are left out here, by the settings as they are now."""
    condition = Condition()
    if not filters.with_private:
        condition = condition.outside(*vault.privacy.folders).also("NOT n.private")
        if vault.privacy.entries.unknown:
            condition = condition.inside(AGENT)
    if folders := [one for one in filters.folders if one.strip("/. ")]:
        condition = condition.inside(*folders)
    if filters.without:
        condition = condition.outside(*filters.without)
    if filters.first_hand:
        condition = condition.also("NOT p.outside")
    if filters.kinds:
        marks = ", ".join("?" * len(filters.kinds))
        condition = condition.also(f"n.kind IN ({marks})", *filters.kinds)
    for tag in filters.tags:
        tagged = "n.id IN (SELECT note FROM tags WHERE instr(key || '/', ?) = 1)"
        condition = condition.also(tagged, _prefix(tag.lstrip("#")))
    if filters.since:
        condition = condition.also("p.day >= ?", filters.since.toordinal())
    if filters.until:
        condition = condition.also("p.day <= ?", filters.until.toordinal())
    return condition


def having(condition: Condition, filters: Filters, table: NoteTable) -> Condition:
    """Add the filters' properties. Case, accents and a link's brackets do not matter."""
    for key, value in filters.where:
        wanted = _plain(value)
        paths = [path for path, has in table.with_property(key) if wanted in ("", _plain(has))]
        condition = condition.also("n.path IN (SELECT value FROM json_each(?))", json.dumps(paths))
    return condition


def _plain(value: str) -> str:
    return without_accents(without_markup(value)).casefold()


def _within(folders: Sequence[str]) -> Condition:
    """The path itself, or one from "path/" up to "path0", since "0" is what follows "/".

    This is asked of every passage that matches, so it compares and builds no strings.
    """
    one = "n.key >= ? AND n.key < ? AND (n.key = ? OR n.key >= ?)"
    keys = (_prefix(folder).removesuffix("/") for folder in folders)
    values = tuple(value for key in keys for value in (key, f"{key}0", key, f"{key}/"))
    return Condition(" OR ".join([one] * len(folders)) or "0", values)


def _prefix(folder: str) -> str:
    path = folder.encode(errors="replace").decode().replace("\\", "/").removeprefix("./")
    return f"{name_key(path.strip('/ '))}/"
