"""Folders with one note for each day, to which lines are added."""

import re
from datetime import date, datetime

from vaultagent.vault.layout import LOG
from vaultagent.vault.note import Note
from vaultagent.vault.writer import Writer


def append_to_day(writer: Writer, folder: str, day: date, block: str, job: str) -> str:
    """A block that ends with the same id as one that is there is not added again."""
    path = f"{folder}/{day}.md"
    own_id = block.rpartition("^")[2]

    def extended(note: Note) -> str:
        there = re.search(rf"\^{own_id}\b", note.text)
        return note.text if there else f"{note.text.rstrip()}\n\n{block}\n"

    with writer.turn():
        writer.create_or_edit(path, f"{block}\n", extended, job)
    return path


def add_to_log(writer: Writer, wall: datetime, text: str) -> None:
    path, item = f"{LOG}/{wall.date()}.md", f"- {wall:%H:%M} {text}\n"
    if not writer.create(path, item, "beat"):
        writer.edit(path, lambda note: note.text.removesuffix("\n") + "\n" + item, "beat")
