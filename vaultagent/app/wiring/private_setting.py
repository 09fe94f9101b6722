"""Find `private_folders` in Agent/Settings.md, even where the rest of the note cannot be read."""

import difflib
import re
from collections.abc import Iterator, Sequence

from vaultagent.vault.markup import yaml12
from vaultagent.vault.note import Note

_NAMES = ("privatefolders", "carpetasprivadas")
_ENTRY = re.compile(r"""[ \t]*+["']?([\w -]{8,30})["']?[ \t]*+[:=](.*)""")
_ITEM = re.compile(r"[ \t]*+[-*+–][ \t]*+(.*)|[ \t]++(\S.*)")
_BARE_ITEM = re.compile(r"[\w\[\"'][^:=]*")  # under a key with no value, and with no dash or indent


def is_key(key: str) -> bool:
    return bool(difflib.get_close_matches(re.sub(r"[\W_]", "", key.lower()), _NAMES, 1, 0.85))


def entries_in(note: Note, last_good: Sequence[str]) -> list[str]:
    """The private folders, under any spelling of the key. A broken note makes nothing public."""
    if note.problem or not note.properties:
        found = [*last_good, *_typed_in(note.text)]
    else:
        found = [*_under_key(note.properties), *_typed_in(note.body)]
    return list(dict.fromkeys(one.strip() for one in found if one.strip()))


def _under_key(value: object) -> Iterator[str]:
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield from _texts(inner) if is_key(key) else _under_key(inner)


def _texts(value: object, depth: int = 0) -> Iterator[str]:
    """YAML takes [[Health]] for a list in a list, and `Health: 2031` for a mapping."""
    if isinstance(value, list):
        linked = depth > 0 and len(value) == 1 and not isinstance(value[0], list)
        for item in value:
            yield from (f"[[{one}]]" if linked else one for one in _texts(item, depth + 1))
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield ": ".join([key, *_texts(inner)])
    elif value is not None:
        yield str(value)


def _typed_in(text: str) -> Iterator[str]:
    """Read the entries line by line, so that neither a tab nor a fault elsewhere hides an item."""
    within = follows_key = False
    for line in text.split("\n"):
        entry, item = _ENTRY.fullmatch(line), _ITEM.fullmatch(line)
        if entry and is_key(entry[1]):
            within, follows_key = True, not entry[2].strip()
            yield from _values(entry[2])
        elif within and item and not line.startswith("---"):
            yield from _values(item[1] or item[2] or "")
        elif within and _BARE_ITEM.fullmatch(line) and follows_key:
            yield from _values(line)
        elif line.strip() and not line.startswith("#"):
            within = False


def _values(typed: str) -> Iterator[str]:
    try:
        yield from _texts(yaml12.load(typed.strip().replace("\t", " ")).value)
    except yaml12.InvalidYaml:
        yield typed.strip(" \t[],")
