"""What needs the owner, and its place on Agent/Home.md."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from vaultagent.app.wiring.agent import Agent
from vaultagent.app.wiring.models import choices_in, lack_in
from vaultagent.core.wording import Language, Message, say
from vaultagent.library.intake.inbox import InboxScan
from vaultagent.library.intake.queue import QueueEntry
from vaultagent.mind.beat import overlong
from vaultagent.mind.tasks.task_notes import status_of
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import shortened
from vaultagent.vault import names
from vaultagent.vault.layout import AGENT, HOME, IMPORTED, SETTINGS
from vaultagent.vault.markup import blocks, markdown
from vaultagent.vault.markup.inert import inert_line, link_or_name
from vaultagent.vault.note import Note

_MOST_SHOWN = 50


@dataclass(frozen=True)
class Notice:
    text: str
    path: str = ""  # the file that it is about

    def __str__(self) -> str:
        return f"{self.path}: {self.text}" if self.path else self.text


def all_notices(agent: Agent, inbox: InboxScan, running: Sequence[Message] = ()) -> list[Notice]:
    """Everything but the failed entries of the queue."""
    general = [*agent.settings.problems, *agent.config_warnings, *running]
    general += agent.vault.privacy.faults
    general += filter(None, [agent.writer.renames.of_former_inbox()])
    renamed = agent.vault.privacy.entries.renamed.items()
    general += [Message("privacy.renamed", entry=entry, path=path) for entry, path in renamed]
    if trouble := lack_in(agent.config) or agent.summarizer.trouble:
        general.append(Message("problem.brain", reason=trouble))
    chosen, allowed = agent.vault.settings.use_model, choices_in(agent.config)
    if chosen and allowed and chosen not in allowed:
        general.append(Message("brain.not_allowed", name=chosen, allowed=", ".join(allowed)))
    in_library = [
        path for path in agent.catalog.conflicts if names.within(path, agent.vault.library)
    ]
    own = agent.vault.walk(AGENT, [IMPORTED])
    conflicts = [*inbox.conflicts, *own.conflicts, *in_library]
    by_file = inbox.problems | agent.queue.problems
    proposed = (note.path for note in agent.kit.proposals.open())
    by_file |= dict.fromkeys(proposed, Message("propose.waiting"))
    stalled = [one for one in agent.tasks.folder.notes() if status_of(one) == "open"]
    stalled += agent.outbox.waiting()
    by_file |= {
        one.path: Message("error.told", reason=error)
        for one in stalled
        if (error := one.get("agent_error"))
    }
    by_file |= agent.kit.agenda.problems | agent.tasks.folder.problems
    by_file |= agent.outbox.folder.problems | agent.kit.proposals.folder.problems
    by_file |= _of_inner_life(agent) | agent.body_files.problems()
    awaited = [path for path in own.evicted if path.endswith(".md") or path in own.unavailable]
    by_file |= dict.fromkeys(awaited + agent.catalog.awaited, Message("file.in_cloud"))
    by_file |= dict.fromkeys(conflicts, Message("problem.conflict"))
    return [
        *(Notice(message.render(agent.language)) for message in general),
        *(Notice(by_file[path].render(agent.language), path) for path in sorted(by_file)),
    ]


def _of_inner_life(agent: Agent) -> dict[str, Message]:
    kit = agent.kit
    found: dict[str, Message] = {}
    for folder in (agent.heartbeat.seeds.folder, kit.intentions.folder):
        folder.notes()
        found |= folder.problems
    for path in agent.vault.settings.watched_folders:
        if names.within(path, AGENT) or not (agent.vault.root / path).is_dir():
            found[SETTINGS] = Message("watched.missing", path=path)
    return overlong.problems(kit, agent.heartbeat.seeds) | found | kit.inner_state.problems()


def failures(entries: Sequence[QueueEntry]) -> list[Notice]:
    failed = [entry for entry in entries if entry.status == "failed" and entry.stuck]
    return [Notice(entry.error, entry.path) for entry in sorted(failed, key=lambda e: e.path)]


def show_on_home(agent: Agent, found: Sequence[Notice], on_their_way: Collection[str]) -> None:
    """A message that a chat is about to take is not shown, or each would change Home twice."""
    waiting = [note for note in agent.outbox.waiting() if note.path not in on_their_way]
    details = agent.kit.proposals.for_home()
    text = _listed(found, details, agent.language) + _messages(agent, waiting[::-1])
    agent.writer.edit(HOME, lambda note: blocks.put(note.text, "attention", text), "home")


def _listed(found: Sequence[Notice], details: Mapping[str, str], language: Language) -> str:
    if not found:
        return ""
    items = [f"{_item(one)} {details.get(one.path, '')}".rstrip() for one in found[:_MOST_SHOWN]]
    if len(found) > _MOST_SHOWN:
        items.append(say("home.more", language, count=len(found) - _MOST_SHOWN))
    return f"\n## {say('home.heading', language)}\n\n{markdown.listing(items)}\n\n"


def _messages(agent: Agent, waiting: Sequence[Note]) -> str:
    items = [
        _item(Notice(shortened(without_markup(one.body), 400), one.path))
        for one in waiting[:_MOST_SHOWN]
    ]
    if len(waiting) > _MOST_SHOWN:
        items.append(say("home.more_messages", agent.language, count=len(waiting) - _MOST_SHOWN))
    heading, hint = (say(f"home.{key}", agent.language) for key in ("messages", "dismiss"))
    return f"\n## {heading}\n\n{markdown.listing(items)}\n\n{hint}\n\n" if items else ""


def _item(notice: Notice) -> str:
    if not notice.path:
        return inert_line(notice.text)
    return f"{link_or_name(notice.path)}: {inert_line(notice.text)}"
