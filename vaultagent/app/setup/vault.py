"""Setup's questions about the vault itself: which one, the agent's name, and what to watch."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs

from vaultagent.app import terminal
from vaultagent.app.setup.dialogue import Dialogue
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.cache import load_json
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import LANGUAGES, Message, say
from vaultagent.mind.character.identity import WHO
from vaultagent.vault import names
from vaultagent.vault.layout import AGENT
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note

# Obsidian ignores XDG_CONFIG_HOME on a Mac, and on Linux may be started without the shell's.
_NATIVE = ("Library/Application Support", ".config")
_SANDBOXED = (".var/app/md.obsidian.Obsidian/config", "snap/obsidian/current/.config")


def known_vaults() -> list[Path]:
    """The vaults in Obsidian's own list, the last opened first."""
    found = sorted(_listed(), reverse=True)
    return [path for path in dict.fromkeys(path for _, path in found) if path.is_dir()]


def _listed() -> Iterator[tuple[float, Path]]:
    usual = platformdirs.user_config_path(roaming=True)
    for folder in (usual, *(Path.home() / one for one in (*_NATIVE, *_SANDBOXED))):
        with suppress(TypeError, KeyError, AttributeError, ValueError):
            for entry in load_json(folder / "obsidian/obsidian.json")["vaults"].values():
                yield float(entry.get("ts", 0)), Path(entry["path"])


def choose_vault(dialogue: Dialogue, around: Path | None) -> Path | None:
    if not dialogue.asking:
        return around
    offered = list(dict.fromkeys(filter(None, [around, *known_vaults()])))
    for at, path in enumerate(offered, 1):
        terminal.err(f"  {at}. {path}")
    numbers = {str(at): path for at, path in enumerate(offered, 1)}
    while True:
        typed = dialogue.text("pick_vault", "1") if offered else dialogue.text("type_vault")
        # A folder that is dragged into a terminal comes in quotes, or with its spaces escaped.
        path = numbers.get(typed) or Path(typed.strip("'\"").replace("\\ ", " ")).expanduser()
        if typed and (path.is_dir() or dialogue.agrees("make_vault", True, path=path.resolve())):
            return path.resolve()


def choose_name(dialogue: Dialogue, agent: Agent, given: str | None) -> None:
    """Set the agent's name, which is the first line of the note that says who it is."""
    either = "|".join(say("setup.named", language, name="(.+)")[:-1] for language in LANGUAGES)
    line = re.compile(rf"\A\s*(?:{either})\.\n+")
    old = line.match(note.body) if (note := agent.vault.read(WHO)) else None
    current = next(filter(None, old.groups())) if old else ""
    if (new := dialogue.text("name", current) if given is None else given.strip()) in ("", current):
        return
    first = agent.say("setup.named", name=inert_line(new))

    def named(note: Note) -> str:
        return properties.with_body(note.text, f"{first}\n\n{line.sub('', note.body)}")

    agent.writer.edit(WHO, named, "setup")


def choose_watched(dialogue: Dialogue, agent: Agent, given: Sequence[str]) -> None:
    current = list(agent.settings.last_good.watched_folders)
    while True:
        answer = "" if given else dialogue.text("watch", ", ".join(current))
        typed = given or (current if answer == ", ".join(current) else answer.split(","))
        folders = [path for one in typed if (path := one.strip().strip("/")) not in ("", "-")]
        if folders == current:
            return
        wrong = [path for path in folders if not _can_watch(agent, path)]
        if not wrong:
            agent.writer.set_settings({"watched_folders": folders})
            return
        dialogue.object_to(NeedsOwner(Message("setup.no_folder", path=wrong[0])))
        given = ()


def _can_watch(agent: Agent, path: str) -> bool:
    inside = not {".", "..", ""} & set(re.split(r"[/\\]", path)) and not Path(path).is_absolute()
    return inside and not names.within(path, AGENT) and (agent.vault.root / path).is_dir()
