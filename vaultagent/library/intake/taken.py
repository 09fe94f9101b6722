"""Agent/Intake.md: what has been taken from the files that are still in the inbox.

A file stays there for minutes after its work is done. Without this record, a note that the owner
deleted meanwhile would be made again.
"""

import json
import re
from contextlib import suppress

from vaultagent.core.wording import say
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import INTAKE
from vaultagent.vault.markup import markdown
from vaultagent.vault.writer import Writer

# By file, then by source id: the mark of the words that went with it, then "+story" or the like.
Taken = dict[str, dict[str, str]]

_ROW = re.compile(r'^(\w+) (\d{1,9}:[\w+]+) (".*")$', re.MULTILINE)


def read_taken(vault: Vault) -> Taken:
    taken: Taken = {}
    note = vault.read(INTAKE)
    for source_id, mark, path in _ROW.findall(note.text if note else ""):
        with suppress(ValueError):
            taken.setdefault(json.loads(path), {})[source_id] = mark
    return taken


def write_taken(vault: Vault, writer: Writer, taken: Taken) -> None:
    if {path: marks for path, marks in taken.items() if marks} == read_taken(vault):
        return
    rows = [
        f"{source_id} {mark} {markdown.as_json(path, ascii_only=False)}"
        for path, marks in sorted(taken.items())
        for source_id, mark in marks.items()
    ]
    text = say("intake.help", vault.settings.language) + "\n"
    if rows:
        text += "\n" + markdown.fence("\n".join(rows), "text") + "\n"
    writer.put(INTAKE, text, "inbox")
