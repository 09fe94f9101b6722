"""The dated lines that the agent adds under a seed or an intention."""

import re

from vaultagent.core.cache import digest
from vaultagent.mind.beat.ask_model import as_shown
from vaultagent.mind.turn.kit import Kit
from vaultagent.text.cut import last_bytes
from vaultagent.vault.markup import properties
from vaultagent.vault.note import Note
from vaultagent.vault.privacy import sources_read

_DATED_LINE = re.compile(r"^- \d{4}-\d\d-\d\d .* \^[xr]-\w+$\n?", re.MULTILINE)


def topic_of(note: Note) -> str:
    """A note's name and its own words, without the dated lines."""
    words, title = " ".join(_DATED_LINE.sub("", note.body).split()), note.stem
    title = "" if re.fullmatch(r"(?i)(untitled|sin título)( \d+)?", title) else title
    return words if words.startswith(title[:20]) else f"{title}. {words}".strip()


def shown_topic(kit: Kit, note: Note) -> str:
    """The topic, as a model may see it."""
    shared = kit.notes.shared(note)
    return as_shown(kit, topic_of(shared)) if shared else ""


def shown(kit: Kit, note: Note) -> str:
    """For the model: the topic, and the latest dated lines."""
    shared = kit.notes.shared(note)
    dated = "".join(_DATED_LINE.findall(shared.body if shared else ""))
    sources_read.saw(note.path, topic_of(note))
    sources_read.saw_records(dated)
    earlier = re.sub(r" \^\w-\w+$", "", dated, flags=re.MULTILINE)
    return f"{shown_topic(kit, note)}\n\n{last_bytes(earlier, 1300)}".strip()


def add(kit: Kit, note: Note, line: str, outside: bool, changes: properties.Changes) -> None:
    """Add a dated line in one write, so that a visit is either recorded whole or made again."""
    mark = f"^{'x' if outside else 'r'}-{digest(note.path, note.body, line)[:8]}"

    def extended(now: Note) -> str:
        body = now.body
        if line:
            last = body.rstrip("\n").rpartition("\n")[2]
            gap = "" if not body.strip() else "\n" if _DATED_LINE.match(last) else "\n\n"
            body += gap[len(body) - len(body.rstrip("\n")) :]
            body += f"- {kit.owner_time.today()} {line} {mark}\n"
        return properties.splice(properties.with_body(now.text, body), changes)

    kit.writer.edit(note.path, extended, "beat")
