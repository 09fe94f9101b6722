"""`add`: capture links and files, then wait for their notes."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from vaultagent.app import terminal
from vaultagent.app.agent import Agent
from vaultagent.app.client import Client
from vaultagent.core.errors import Failure, NeedsOwner, explain
from vaultagent.core.progress import Progress
from vaultagent.core.wording import Message, say
from vaultagent.library import companions
from vaultagent.library.captures import Capture, Extra, captures_of, link_capture
from vaultagent.library.inbox import free_path
from vaultagent.sources.media import caption_files
from vaultagent.vault import names
from vaultagent.web import urls

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Result:
    """A note's path, or the reason why there is none."""

    key: str
    label: str
    path: str = ""
    reason: str = ""


def hand_in(agent: Agent, item: str, extras: tuple[Extra, ...]) -> dict[str, str]:
    """Save one link or file. Returns a label for each source in it, by id."""
    file = Path(item).expanduser()
    with suppress(OSError):  # a long link is too long for a file name
        if not urls.is_web(item) and file.is_file():
            return _hand_in_file(agent, file.resolve(), extras)
    url = f"https://{item}" if re.match(r"www\.|[\w-]+(\.[\w-]+)+/", item) else item.strip()
    if not urls.is_web(url):
        raise NeedsOwner(Message("add.neither"))
    capture = link_capture(url)
    _submit(agent, [capture], extras)
    return {capture.id: capture.url}


def show_notes(
    agent: Agent, client: Client, labels: dict[str, str], extras: tuple[Extra, ...] = ()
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
                for path in (companions.path_of(result.path, extra) for extra in extras):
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
    agent: Agent, labels: dict[str, str], show: Callable[[str, Progress], None], client: Client
) -> Iterator[Result]:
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
            result = Result(key, label, reason=trouble) if trouble else _result(agent, key, label)
            if result:
                del pending[key]
                yield result
        if pending:
            time.sleep(_POLL_SECONDS)


def _result(agent: Agent, key: str, label: str) -> Result | None:
    entry = agent.queue.find(key)
    if entry and entry.stuck:
        later = Message("add.later", reason=entry.error).render(agent.language)
        return Result(key, label, reason=later if entry.status == "waiting" else entry.error)
    if entry:
        return None
    agent.catalog.refresh()
    if path := agent.catalog.find(key):
        return Result(key, label, path)
    return Result(key, label, reason=Message("add.withdrawn").render(agent.language))


def _submit(
    agent: Agent, captures: Sequence[Capture], extras: tuple[Extra, ...], private: bool = False
) -> None:
    agent.desk.hand_in([replace(one, extras=one.extras + extras) for one in captures], private)


def _hand_in_file(agent: Agent, file: Path, extras: tuple[Extra, ...]) -> dict[str, str]:
    vault = agent.vault
    inside = file.relative_to(vault.root).as_posix() if file.is_relative_to(vault.root) else ""
    in_inbox = names.within(inside, vault.inbox)
    name = names.safe_name(file.stem) + file.suffix
    path = inside if in_inbox else free_path(vault, f"{vault.inbox}/{name}")
    try:
        captures = captures_of(file, path).captures
        if not captures:
            raise NeedsOwner(Message("add.no_link"))
        agent.catalog.refresh()
        # Links need no copy of the note that held them, and a known file needs no second one.
        copied = captures[0].file and not in_inbox and not agent.catalog.find(captures[0].id)
        for beside in caption_files(file) if copied else ():
            ending = beside.name.removeprefix(file.stem)
            agent.writer.create(path.removesuffix(file.suffix) + ending, beside, captures[0].id)
        if copied and not agent.writer.create(path, file, captures[0].id):
            raise NeedsOwner(Message("note.busy", path=path))
        with agent.writer.turn():
            _submit(agent, captures, extras, private=bool(inside) and vault.is_private(inside))
            if copied or in_inbox:
                agent.inbox.tend(only=[path])
    except OSError as error:
        raise Failure(explain(error)) from error
    return {capture.id: file.name if capture.file else capture.url for capture in captures}
