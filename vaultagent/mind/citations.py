"""A model's text, fit for a note: inert, but for its links to notes that really exist."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass

from vaultagent.core.wording import Language, say
from vaultagent.vault import markdown
from vaultagent.vault.inert import inert, inert_value

_WIKILINK = re.compile(
    r"!?\[\[(?P<name>[^\[\]|#\n]{1,300})(?:#(?P<anchor>[^\[\]|\n]{0,200}))?"
    r"(?:\\?\|(?P<label>[^\[\]\n]{0,200}))?\]\]"
)

# From a name, as a wikilink has it, to the note's path. None if it is missing or private.
Resolve = Callable[[str], str | None]


@dataclass(frozen=True)
class Cited:
    text: str  # for a terminal or a chat
    markdown: str  # for a note
    paths: tuple[str, ...] = ()

    def followed_by(self, other: "Cited") -> "Cited":
        pairs = ((self.text, other.text), (self.markdown, other.markdown))
        text, written = ("\n\n".join(filter(None, pair)) for pair in pairs)
        return Cited(text, written, self.paths + other.paths)


def cited(text: str, resolve: Resolve, language: Language, top_heading: int = 3) -> Cited:
    mark, links, paths = f"L{secrets.token_hex(6)}", [], []

    def checked(found: re.Match[str]) -> str:
        path = resolve(found["name"].strip().removesuffix("\\"))
        if not path or not markdown.can_link(path):
            return say("talk.no_such_note", language, name=found["name"])
        anchor, label = (_harmless(found[part] or "") for part in ("anchor", "label"))
        paths.append(path)
        links.append(markdown.wikilink(path, anchor, label))
        return f"{mark}x{len(links) - 1}x"

    def restored(held: str) -> str:
        return re.sub(rf"{mark}x(\d+)x", lambda found: links[int(found[1])], held)

    held = _WIKILINK.sub(checked, text.encode(errors="replace").decode())
    safe = inert(held, top_heading=top_heading)
    return Cited(restored(held).strip(), restored(safe), tuple(dict.fromkeys(paths)))


def _harmless(text: str) -> str:
    return inert_value(re.sub(r"[<>`$%|\\]", "", text))
