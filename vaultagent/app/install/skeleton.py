"""`init`: add what is missing from the skeleton, and touch nothing that is there."""

import os
import re
from contextlib import suppress
from pathlib import Path

from vaultagent.app import terminal
from vaultagent.app.install import host_claim, plugin
from vaultagent.app.wiring import state_folders
from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.models import choices_in
from vaultagent.core.errors import Failure, NeedsOwner, TryLater, explain
from vaultagent.core.wording import Language, Message, say
from vaultagent.vault import layout, names, shipped
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import AGENT, FORMAT, SETTINGS, STATE
from vaultagent.vault.markup import blocks, markdown, properties
from vaultagent.vault.markup.inert import inert_line

_JOB = "init"


def check_format(vault: Vault) -> None:
    found = _format_of(vault)
    if isinstance(found, int | float) and found > FORMAT:
        raise NeedsOwner(Message("vault.newer", found=found, known=FORMAT))


def require(agent: Agent) -> None:
    vault = agent.vault
    agent.writer.renames.require(AGENT)
    if agent.settings.seen_before:  # a known vault's drive is more likely away than not set up
        _require_known(agent)
    if not (vault.root / AGENT).is_dir():
        raise NeedsOwner(Message("vault.not_set_up", path=vault.root))
    check_format(vault)


def _require_known(agent: Agent) -> None:
    root, record = agent.vault.root, agent.paths.record
    if record and record.root and not record.is_at(root):
        raise NeedsOwner(Message("vault.moved", path=root, now=record.root))
    agent.vault.require()


def stop_if_renamed(agent: Agent) -> None:
    """Raise if Agent/ was renamed. Home has moved with it, and the owner is told why there."""
    if (renamed := agent.writer.renames.of_agent()) is None:
        return
    item = markdown.listing([inert_line(renamed.message.render(agent.language))])
    text = f"\n## {say('home.heading', agent.language)}\n\n{item}\n\n"
    with suppress(OSError, Failure):
        if folder := renamed.now:
            agent.writer.edit_moved_home(folder, lambda n: blocks.put(n.text, "attention", text))
    raise TryLater(renamed.message)


def prepare(agent: Agent) -> list[Message]:
    """Run `init` if it is needed, but never over the place where a known vault is unmounted."""
    if agent.settings.seen_before and state_folders.is_vacant(agent.vault.root):
        _require_known(agent)
    stop_if_renamed(agent)
    check_format(agent.vault)
    host_claim.check(agent)
    try:
        return install(agent, asked=False)
    except OSError as error:  # a vault that is set up can wait for its disk
        if not agent.vault.stamp(STATE):
            raise
        return [explain(error)]


def prepare_aloud(agent: Agent) -> None:
    for message in prepare(agent):
        terminal.err(message.render(agent.language))


def install(agent: Agent, language: Language | None = None, asked: bool = True) -> list[Message]:
    """Add what is missing. Returns what the owner should be told."""
    vault, writer = agent.vault, agent.writer
    writer.renames.require(AGENT)
    check_format(vault)
    renamed = writer.renames.of_inbox_and_library()
    told = [one.message for one in renamed if asked]
    has_settings = vault.stamp(SETTINGS) is not None
    if has_settings and language and language != vault.settings.language:
        told.append(Message("init.language_kept", path=SETTINGS))
    language = vault.settings.language if has_settings or not language else language
    chosen = agent.settings.last_good.model_dump()
    if new := _format_of(vault) is None:
        for key in ("inbox_folder", "library_folder"):
            chosen[key] = _folder_for(vault, key, told)

    writer.make_folder(AGENT)
    host_claim.give_id(agent)
    added = []
    has_needs = (vault.root / layout.NEEDS).is_dir()  # then a missing one was deleted on purpose
    for path, text in shipped.notes(language):
        if has_needs and names.within(path, layout.NEEDS):
            continue
        if path == SETTINGS:
            shown_keys = properties.parse(text).properties
            values = {key: value for key, value in chosen.items() if key in shown_keys}
            whole = {
                k: int(v) for k, v in values.items() if isinstance(v, float) and v.is_integer()
            }
            text = properties.splice(text, values | whole | {"language": language})
        elif path == STATE:
            text = properties.splice(text, {"agent_born": agent.owner_time.stored()})
        text = text.replace("{inbox}", vault.inbox).replace("{library}", vault.library)
        folder, _, name = path.rpartition("/")
        if names.name_key(name) not in vault.names_in(folder) and writer.create(path, text, _JOB):
            added.append(path)
        agent.settings.refresh()
    for_sources = (vault.inbox, vault.processed, vault.library, vault.attachments)
    for_work = (layout.QUEUE, layout.TASKS, layout.AGENDA, layout.SEEDS, vault.voice)
    for folder in (*for_sources, *for_work):
        is_renamed = any(names.within(folder, one.folder) for one in renamed)
        if not is_renamed and not (vault.root / folder).is_dir():
            writer.make_folder(folder)
            added.append(f"{folder}/")
    _complete_state(agent)
    writer.renames.of_inbox_and_library()  # records the folders that were just made
    if new:
        agent.body_files.draw()
    _write_config(agent.paths.config_file, language)
    if added:
        shown = dict.fromkeys(re.sub(r"^(Agent/\w+/).+", r"\1", path) for path in added)
        told.append(Message("init.added", paths=", ".join(shown), vault=vault.root))
    return told + plugin.install(vault, writer, wanted=asked or new)


def _complete_state(agent: Agent) -> None:
    state = agent.vault.read(STATE)
    if state is None or state.problem or not state.get("agent_format"):
        return
    if not state.get("mood"):
        agent.kit.inner_state.save(_JOB)
    choices = choices_in(agent.config)  # for the plugin's switch
    if (listed := choices if choices[1:] else None) != state.properties.get("agent_models"):
        agent.writer.set_properties(STATE, {"agent_models": listed}, _JOB)


def _format_of(vault: Vault) -> object:
    state = vault.read(STATE)
    return state.properties.get("agent_format") if state else None


def _folder_for(vault: Vault, key: str, told: list[Message]) -> str:
    """A folder that holds the owner's files is not taken over, unless the owner named it."""
    wanted: str = getattr(vault.settings, key)
    settings = vault.read(SETTINGS)
    if os.environ.get(f"VAULTAGENT_{key.upper()}") or (settings and settings.get(key)):
        return wanted
    if (free := _if_unused(vault.root, wanted)) and (free == wanted or not settings):
        return free
    if settings:
        raise NeedsOwner(Message("init.folder_unnamed", folder=wanted, name=key, path=SETTINGS))
    others = (_if_unused(vault.root, name) for name in names.numbered(f"{AGENT} {wanted}"))
    other = next(filter(None, others))
    told.append(Message("init.folder_in_use", folder=wanted, other=other))
    return other


def _if_unused(root: Path, name: str) -> str | None:
    """The name as it is spelled on disk, if no file of the owner's is in that folder."""
    same = [entry for entry in root.glob("*") if names.name_key(entry.name) == names.name_key(name)]
    for entry in same:
        listing = Vault(root).walk(entry.name) if entry.is_dir() else None
        if listing is None or listing.files or listing.conflicts or listing.unavailable:
            return None
    return same[0].name if same else name


def _write_config(file: Path, language: Language) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError, PermissionError):
        descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
            stream.write(say("init.config", language))
