"""`add`: capture links and files, then wait for their notes."""

import filecmp
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, agent_for
from vaultagent.app.install import skeleton
from vaultagent.app.resident.client import ResidentClient
from vaultagent.app.resident.requests import RelatedRequest
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.errors import Failure, NeedsOwner, explain
from vaultagent.core.progress import Progress
from vaultagent.core.wording import Message
from vaultagent.library.captures.capture import EXTRAS, Capture, Extra, captures_of, link_capture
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


def add(
    items: Annotated[list[str], typer.Argument(metavar="URL|FILE...", show_default=False)],
    vault: FoundVault = None,
    canvas: Annotated[
        bool, typer.Option("--canvas", help="Make a canvas too. A video always gets one.")
    ] = False,
    story: Annotated[
        bool, typer.Option("--story", help="Write a scrolling HTML story beside the note.")
    ] = False,
) -> None:
    """Capture links or files, wait for their notes and print each note's path."""
    with agent_for(vault) as agent:
        skeleton.prepare_aloud(agent)
        asked = {"canvas": canvas, "story": story}
        if not capture_items(agent, items, tuple(extra for extra in EXTRAS if asked[extra])):
            raise typer.Exit(1)


def capture_items(agent: Agent, items: Sequence[str], extras: tuple[Extra, ...] = ()) -> bool:
    """Capture links and files, and print the path of each note. False if any item has none."""
    agent.writer.renames.require()
    labels: dict[str, str] = {}
    complete = True
    for item in items:
        try:
            labels |= _submit_item(agent, item, extras)
        except Failure as failure:
            terminal.err(f"{item[:200]}: {failure.message.render(agent.language)}")
            complete = False
    with ResidentClient(agent) as client:
        return show_notes(agent, client, labels, extras) and complete


def _submit_item(agent: Agent, item: str, extras: tuple[Extra, ...]) -> dict[str, str]:
    """Save one link or file. Returns a label for each source in it, by id."""
    file = Path(item).expanduser()
    with suppress(OSError):  # a long link is too long for a file name
        if not urls.is_web(item) and file.is_file():
            return _submit_file(agent, file, extras)
    url = f"https://{item}" if re.match(r"www\.|[\w-]+(\.[\w-]+)+/", item) else item.strip()
    if not urls.is_web(url):
        raise NeedsOwner(Message("add.neither"))
    capture = link_capture(url)
    agent.intake.submit([replace(capture, extras=capture.extras + extras)])
    return {capture.id: capture.url}


def show_notes(
    agent: Agent, client: ResidentClient, labels: dict[str, str], extras: tuple[Extra, ...] = ()
) -> bool:
    """Wait for each source's note and print its path. False if any has none."""
    complete = True
    paths = []
    shown = labels | {"index": agent.say("search.label")}
    with terminal.progress_bars(shown, agent.language) as show:
        for result in _await_notes(agent, labels, show, client):
            show(result.key, None)
            if result.path:
                paths.append(result.path)
                terminal.out(str(agent.vault.root / result.path))
                for path in (view_files.path_of(result.path, extra) for extra in extras):
                    key = "add.beside" if agent.vault.stamp(path) else "add.not_beside"
                    terminal.err(agent.say(key, path=agent.vault.root / path))
            else:
                terminal.err(f"{result.label}: {result.reason}")
                complete = False
        if paths:
            answer = client.ask(RelatedRequest(paths), lambda now: show("index", now))
            for warning in answer["warnings"]:
                terminal.err(warning)
    return complete


def _await_notes(
    agent: Agent, labels: dict[str, str], show: terminal.MoveBar, client: ResidentClient
) -> Iterator[AddResult]:
    """Yield each source's result as the resident, or else this process, finishes it."""
    pending = dict(labels)
    while pending:
        agent.vault.require()
        client.work_on(pending)
        now = client.status()
        for key, label in list(pending.items()):
            progress = now.get("progress", {}).get(key)
            trouble = now.get("troubles", {}).get(key)
            show(key, Progress(**progress) if progress else Progress("queued"))
            if result := _result(agent, key, label, trouble):
                del pending[key]
                yield result
        if pending:
            time.sleep(_POLL_SECONDS)


def _result(agent: Agent, key: str, label: str, trouble: str | None) -> AddResult | None:
    if trouble:
        return AddResult(key, label, reason=trouble)
    entry = agent.queue.find(key)
    if entry and entry.stuck:
        later = agent.say("add.later", reason=entry.error)
        return AddResult(key, label, reason=later if entry.status == "waiting" else entry.error)
    if entry:
        return None
    agent.catalog.refresh()
    if path := agent.catalog.find(key):
        return AddResult(key, label, path)
    return AddResult(key, label, reason=agent.say("add.withdrawn"))


def _submit_file(agent: Agent, given: Path, extras: tuple[Extra, ...]) -> dict[str, str]:
    """Copy a file to the inbox and queue it. A private file is read in place, to stay private."""
    vault, file = agent.vault, given.resolve()
    inside = _path_in_vault(vault, given)
    private = bool(inside) and vault.privacy.is_private(inside)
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
            agent.queue.scan()
            for one in captures:
                agent.intake.submit_locked(replace(one, extras=one.extras + extras), private)
            if copied or in_inbox:
                agent.inbox.sync(only=[path])
    except OSError as error:
        raise Failure(explain(error)) from error
    return {capture.id: file.name if capture.file else capture.url for capture in captures}


def _needs_copy(agent: Agent, capture: Capture, file: Path, name: str) -> bool:
    """Whether a file goes into the inbox. A list of links does not, nor does a known file.

    A clipping of a known link does, unless it was added before: it may be fuller than its note.
    """
    if not capture.file or not agent.catalog.find(capture.id):
        return bool(capture.file)
    vault = agent.vault
    earlier = (vault.root / folder / name for folder in (vault.inbox, vault.processed))
    added = any(one.is_file() and filecmp.cmp(one, file, shallow=False) for one in earlier)
    return bool(capture.url) and not added


def _path_in_vault(vault: Vault, file: Path) -> str:
    """A file's path in the vault, else "". A private folder may be a link that leads outside."""
    real = file.resolve()
    for folder in ("", *vault.privacy.folders):
        place = (vault.root / folder).resolve()
        if real.is_relative_to(place) and ".." not in folder:
            return (Path(folder) / real.relative_to(place)).as_posix()
    given = file.absolute()
    through_link = given.is_relative_to(vault.root) and ".." not in given.parts
    return given.relative_to(vault.root).as_posix() if through_link else ""
