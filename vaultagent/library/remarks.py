"""The warnings at the top of a note that say what its text lacks."""

import re

from vaultagent.core.wording import phrasings
from vaultagent.library.notes import compose
from vaultagent.vault.markup import properties
from vaultagent.vault.note import Note

_WARNING = re.compile(r"^> \[!warning\] (.*)\n(?!>)\n?", re.MULTILINE)


def like(note: Note, fresh: Note) -> str:
    """`note` with the remarks of `fresh` in place of its own. The owner's callouts stay."""
    body = note.body
    for remark in _remarks_in(body):
        body = body.replace(remark, "", 1)
    body = "".join(_remarks_in(fresh.body)) + body
    text = properties.with_body(note.text, body)
    if compose.awaits_upgrade(note):
        return properties.splice(text, {"agent_upgrade": compose.seal(body)})
    return text


def _remarks_in(body: str) -> list[str]:
    top = re.split(r"^## ", body, maxsplit=1, flags=re.MULTILINE)[0]
    sentences = (map(re.escape, re.split(r"\{\w+\}", one)) for one in phrasings("remark."))
    known = re.compile("|".join(".*".join(parts) for parts in sentences))
    return [one[0] for one in _WARNING.finditer(top) if known.fullmatch(one[1].replace("\\", ""))]
