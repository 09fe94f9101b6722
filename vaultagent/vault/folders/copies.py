"""Which notes of one folder are copies of another: named like one, and saying the same."""

import re
from collections import defaultdict
from collections.abc import Sequence

from vaultagent.core.cache import digest
from vaultagent.vault.disk.copy_names import originals_of
from vaultagent.vault.names import name_key
from vaultagent.vault.note import Note

# What the agent appends: the outcome under a task, and a dated line under a seed or an intention.
_APPENDED = re.compile(
    r"^> \[!info\] \d{4}-\d\d-\d\d .*(?:\n>.*)*|^- \d{4}-\d\d-\d\d .* \^[xr]-\w+\r?$", re.MULTILINE
)
_TICKED = re.compile(r"^[-*] \[[xX]\] ", re.MULTILINE)
_SWITCHES = ("done", "retry")  # the owner's, but they say how far it has got, not what it is


def copies_among(notes: Sequence[Note]) -> dict[str, str]:
    """From the path of each spare note to that of the one which counts for it."""
    by_name = {name_key(note.path): note for note in notes}
    first_of: dict[str, Note] = {}
    groups: dict[str, list[Note]] = defaultdict(list)
    for note in sorted(notes, key=lambda note: (len(note.path), note.path)):
        named = (by_name.get(name_key(path)) for path in possible_originals(note))
        original = next((one for one in named if one and gist_of(one) == gist_of(note)), None)
        first_of[note.path] = first_of.get(original.path, original) if original else note
        groups[first_of[note.path].path].append(note)
    spare: dict[str, str] = {}
    for group in (group for group in groups.values() if group[1:]):
        # Sync may have left the name to the older version. If they are level, the original counts.
        furthest = max(group, key=_progress)
        spare |= {note.path: furthest.path for note in group if note is not furthest}
    return spare


def possible_originals(note: Note) -> list[str]:
    """A note with no words has only its name to say what it is, so more is asked of that."""
    found = originals_of(note.path)
    return [path for path, strength in found if strength != "possible" or _own_words(note)]


def gist_of(note: Note) -> str:
    """A hash of what a note says, which stays the same as the agent works on it."""
    stated = sorted(
        f"{key}: {note.get(key)}"
        for key in note.properties
        if note.get(key) and key not in _SWITCHES and not key.startswith("agent_")
        if key != "draft" or note.ticked(key)
    )
    return digest(note.get("agent_id"), *stated, *_own_words(note))


def appended_to(note: Note) -> list[str]:
    return _APPENDED.findall(note.body)


def _own_words(note: Note) -> list[str]:
    return _TICKED.sub("- [ ] ", _APPENDED.sub("", note.body)).split()


def _progress(note: Note) -> tuple[int, str, bool, int]:
    """A status counts only where nothing else shows progress, since the owner may have reopened."""
    appended, rang = len(appended_to(note)), note.get("agent_rang")
    begun = note.get("agent_status").lower() not in ("", "open") and not (appended or rang)
    return appended, rang, begun or note.ticked("done"), len(_TICKED.findall(note.body))
