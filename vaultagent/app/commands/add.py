"""`add`: capture links and files, then wait for their notes."""

import filecmp
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from vaultagent.app import terminal
from vaultagent.app.resident.client import ResidentClient
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.errors import Failure, NeedsOwner, explain
from vaultagent.core.progress import Progress
from vaultagent.core.wording import Message, say
from vaultagent.library.captures.capture import Capture, Extra, captures_of, link_capture
from vaultagent.library.intake.inbox import free_path
from vaultagent.library.views import view_files
from vaultagent.sources.media.reader import caption_files
from vaultagent.vault import names
from vaultagent.vault.files import Vault
from vaultagent.vault.privacy import sources_read
from vaultagent.web import urls

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class AddResult:
    """A note's path, or the reason why there is none."""

    key: str
    label: str
    path: str = ""
    reason: str = ""


def submit(agent: Agent, item: str, extras: tuple[Extra, ...]) -> dict[str, str]:
    """Save one link or file. Returns a label for each source in it, by id."""
    file = Path(item).expanduser()
    with suppress(OSError):  # a long link is too long for a file name
        if not urls.is_web(item) and file.is_file():
            return _hand_in_file(agent, file, extras)
    url = f"https://{item}" if re.match(r"www\.|[\w-]+(\.[\w-]+)+/", item) else item.strip()
    if not urls.is_web(url):
        raise NeedsOwner(Message("add.neither"))
    capture = link_capture(url)
    _submit_one(agent, [capture], extras)
    return {capture.id: capture.url}


def show_notes(
    agent: Agent, client: ResidentClient, labels: dict[str, str], extras: tuple[Extra, ...] = ()
) -> bool:
    """Wait for each source's note and print its path. False if any has none."""
    complete = True
    paths = []
    shown = labels | {"index": say("search.label", agent.language)}
    with terminal.progress_bars(shown, agent.language) as show:
        for result in _await_notes(agent, labels, show, client):
            show(result.key, None)
            if result.path:
                paths.append(result.path)
                terminal.out(str(agent.vault.root / result.path))
                for path in (view_files.path_of(result.path, extra) for extra in extras):
                    key = "add.beside" if agent.vault.stamp(path) else "add.not_beside"
                    terminal.err(say(key, agent.language, path=agent.vault.root / path))
            else:
                terminal.err(f"{result.label}: {result.reason}")
                complete = False
        if paths:
            answer = client.ask({"ask": "related", "paths": paths}, lambda now: show("index", now))
            for warning in answer["warnings"]:
                terminal.err(warning)
    return complete


def _await_notes(
    agent: Agent,
    labels: dict[str, str],
    show: Callable[[str, Progress], None],
    client: ResidentClient,
) -> Iterator[AddResult]:
    """The agent that runs the vault does the work. If there is none, this process does."""
    pending = dict(labels)
    while pending:
        agent.vault.require()
        if client.takes_charge():
            client.resident.work_on(pending)
        now = client.status()
        for key, label in list(pending.items()):
            progress = now.get("progress", {}).get(key)
            trouble = now.get("troubles", {}).get(key)
            show(key, Progress(**progress) if progress else Progress("queued"))
            result = (
                AddResult(key, label, reason=trouble) if trouble else _result(agent, key, label)
            )
            if result:
                del pending[key]
                yield result
        if pending:
            time.sleep(_POLL_SECONDS)


def _result(agent: Agent, key: str, label: str) -> AddResult | None:
    entry = agent.queue.find(key)
    if entry and entry.stuck:
        later = Message("add.later", reason=entry.error).render(agent.language)
        return AddResult(key, label, reason=later if entry.status == "waiting" else entry.error)
    if entry:
        return None
    agent.catalog.refresh()
    if path := agent.catalog.find(key):
        return AddResult(key, label, path)
    return AddResult(key, label, reason=Message("add.withdrawn").render(agent.language))


def _submit_one(
    agent: Agent, captures: Sequence[Capture], extras: tuple[Extra, ...], private: bool = False
) -> None:
    agent.intake.submit([replace(one, extras=one.extras + extras) for one in captures], private)


def _hand_in_file(agent: Agent, given: Path, extras: tuple[Extra, ...]) -> dict[str, str]:
    """A private file is read where it is, since a copy in the inbox would not be private."""
    vault, file = agent.vault, given.resolve()
    inside = _path_in_vault(vault, given)
    private = bool(inside) and vault.is_private(inside)
    in_inbox = names.within(inside, vault.inbox)
    name = names.safe_name(file.stem) + file.suffix
    path = inside if in_inbox or private else free_path(vault, f"{vault.inbox}/{name}")
    try:
        captures = captures_of(file, path).captures
        if not captures:
            raise NeedsOwner(Message("add.no_link"))
        agent.catalog.refresh()
        copied = path != inside and _needs_copy(agent, captures[0], file, name)
        if copied and inside:
            agent.writer.list_sources([sources_read.copied(path, inside)])
        for beside in caption_files(file) if copied else ():
            ending = beside.name.removeprefix(file.stem)
            agent.writer.create(path.removesuffix(file.suffix) + ending, beside, captures[0].id)
        if copied and not agent.writer.create(path, file, captures[0].id):
            raise NeedsOwner(Message("note.busy", path=path))
        with agent.writer.turn():
            _submit_one(agent, captures, extras, private)
            if copied or in_inbox:
                agent.inbox.sync(only=[path])
    except OSError as error:
        raise Failure(explain(error)) from error
    return {capture.id: file.name if capture.file else capture.url for capture in captures}


def _needs_copy(agent: Agent, capture: Capture, file: Path, name: str) -> bool:
    """Links need no copy of the note that held them, and a known file needs no second one.

    A clipping of a known link may be fuller than its note, unless it was added before.
    """
    if not capture.file or not agent.catalog.find(capture.id):
        return bool(capture.file)
    vault = agent.vault
    earlier = (vault.root / folder / name for folder in (vault.inbox, vault.processed))
    added = any(one.is_file() and filecmp.cmp(one, file, shallow=False) for one in earlier)
    return bool(capture.url) and not added


def _path_in_vault(vault: Vault, file: Path) -> str:
    """Empty if it is outside. A private folder may be a symbolic link that leads out."""
    real = file.resolve()
    for folder in ("", *vault.private_folders):
        place = (vault.root / folder).resolve()
        if real.is_relative_to(place) and ".." not in folder:
            return (Path(folder) / real.relative_to(place)).as_posix()
    given = file.absolute()
    through_link = given.is_relative_to(vault.root) and ".." not in given.parts
    return given.relative_to(vault.root).as_posix() if through_link else ""
