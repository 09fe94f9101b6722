"""Agent/Identity and Agent/Knowledge: who the agent is and what it knows, read for each turn."""

import re

from vaultagent.brain.prompts import abridged, prompt
from vaultagent.core import limits
from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.text.cut import share_of
from vaultagent.text.time_phrases import folded
from vaultagent.vault import names, shipped
from vaultagent.vault.files import Vault
from vaultagent.vault.folders.note_folder import NoteFolder
from vaultagent.vault.layout import IDENTITY, KNOWLEDGE
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.stretches import unescaped
from vaultagent.vault.note import Note, number

TRAITS = ("openness", "conscientiousness", "extraversion", "agreeableness", "stability")
PERSONALITY = f"{IDENTITY}/Personality.md"
BOUNDARIES = f"{IDENTITY}/My boundaries.md"

_BANNED = f"{IDENTITY}/Phrases I never use.md"
WHO = f"{IDENTITY}/Who I am.md"
_LEAST_SHARE = 150  # characters, below which a note that is cut says nothing
_SEAL = re.compile(r" \^a-(\w{6})$", re.MULTILINE)
_COMMENT = re.compile(r"%%.*?%%", re.DOTALL)


class Identity:
    def __init__(self, vault: Vault, clock: Clock) -> None:
        self._vault = vault
        self._folders = [NoteFolder(vault, path, clock) for path in (IDENTITY, KNOWLEDGE)]

    def notes(self) -> list[Note]:
        """The notes that a model may see, in a fixed order so that the prompt can be cached."""
        found = (note for folder in self._folders for note in folder.notes(broken_too=True))
        shared = filter(None, map(self._vault.privacy.shared, found))
        return sorted(shared, key=lambda note: (note.path != WHO, note.path))

    def named(self, name: str) -> Note | None:
        wanted = names.name_key(name.strip("[] ").rpartition("/")[2]).removesuffix(".md")
        return next((one for one in self.notes() if names.name_key(one.stem) == wanted), None)

    def prompt(self, rules: str = "", room: int = limits.IDENTITY_CHARACTERS) -> str:
        language, sections = self._vault.settings.language, self._sections()
        shares = _shares(sections, room)
        shown = (abridged(sections[path], share, language) for path, share in shares.items())
        return "\n\n".join([rules or prompt("rules", language), *shown])

    def left_out(self, room: int = limits.IDENTITY_CHARACTERS) -> dict[str, int]:
        """By path, how many characters of a note the prompt has no room for."""
        sections = self._sections()
        shares = _shares(sections, room)
        over = {path: len(text) - shares.get(path, 0) for path, text in sections.items()}
        return {path: count for path, count in over.items() if count > 0}

    def unseen(self, room: int) -> list[str]:
        """The notes of which the prompt has nothing."""
        sections = self._sections()
        shares = _shares(sections, room)
        return [path for path in sections if path not in shares]

    def traits(self) -> dict[str, float]:
        """The owner's values, with the agent's own drift added."""
        note = self._vault.read(PERSONALITY)
        return {
            trait: round(min(1, max(0, number(note, trait, 0.5) + drift(note, trait))), 2)
            for trait in TRAITS
        }

    def interests(self) -> list[str]:
        note = self._vault.read(PERSONALITY)
        return properties.texts_of(note.properties.get("agent_interests")) if note else []

    def banned_phrases_in(self, reply: str) -> list[str]:
        """The list items of "Phrases I never use" that a reply holds."""
        note = self._vault.read(_BANNED)
        items = re.findall(r"^[ \t]*[-*+] +(.+)$", _SEAL.sub("", note.body) if note else "", re.M)
        said = _words(reply)
        return [item.strip() for item in items if _words(item).strip() and _words(item) in said]

    def _sections(self) -> dict[str, str]:
        return {note.path: f"# {note.stem}\n{self._text(note)}" for note in self.notes()}

    def _text(self, note: Note) -> str:
        lines = _COMMENT.sub("", note.body).split("\n")
        text = "\n".join(map(_unsealed, lines)).strip()
        if note.path != PERSONALITY:
            return text
        language, interests = self._vault.settings.language, self.interests()
        traits = ", ".join(f"{name} {value:g}" for name, value in self.traits().items())
        lines = [prompt("traits", language, traits=traits)]
        if interests:
            lines.append(prompt("interests", language, interests=", ".join(interests)))
        return "\n".join([*lines, text])


def drift(note: Note | None, trait: str) -> float:
    return number(note, f"agent_drift_{trait}")


def sealed(line: str) -> str:
    """The line with a checksum for its id, which shows later that nobody has edited it."""
    return f"{line} ^a-{digest(line)[:6]}"


def is_sealed(line: str) -> bool:
    return line == sealed(_SEAL.sub("", line))


def is_own(line: str) -> bool:
    return not line.strip() or is_sealed(line) or is_shipped(line)


def is_shipped(line: str) -> bool:
    return line in shipped.lines()


def _unsealed(line: str) -> str:
    """A line of the agent's own loses its seal, and the escapes that it was written with."""
    return unescaped(_SEAL.sub("", line)) if _SEAL.search(line) else line


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", folded(text))) + " "


def _shares(sections: dict[str, str], room: int) -> dict[str, int]:
    """How much of each note is shown. In very little room, the first that matter are alone."""
    paths = list(sections)
    if (share := share_of([len(text) for text in sections.values()], room)) < _LEAST_SHARE:
        paths.sort(key=lambda one: (one not in (WHO, BOUNDARIES), not names.within(one, KNOWLEDGE)))
        paths = paths[: max(1, room // _LEAST_SHARE)]
        share = share_of([len(sections[path]) for path in paths], room)
    return dict.fromkeys(paths, share)
