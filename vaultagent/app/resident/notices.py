"""What needs the owner, and its place on Agent/Home.md."""

from collections.abc import Collection, Mapping, Sequence

from vaultagent.app.wiring.agent import Agent
from vaultagent.core.wording import Language, Message, say
from vaultagent.core.worker import Notice, Worker, notices_of
from vaultagent.library.intake.queue import QueueEntry
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import shortened
from vaultagent.vault.layout import AGENT, HOME, IMPORTED
from vaultagent.vault.markup import blocks, markdown
from vaultagent.vault.markup.inert import inert_line, link_or_name
from vaultagent.vault.note import Note

_MOST_SHOWN = 50


class VaultWorker(Worker):
    """Has no jobs. It tells of faults in the settings, and in the files under Agent/."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def notices(self, language: Language) -> list[Notice]:
        agent, vault = self._agent, self._agent.vault
        general = [*agent.settings.problems, *agent.config_warnings, *vault.privacy.faults]
        for entry, path in vault.privacy.entries.renamed.items():
            general.append(Message("privacy.renamed", entry=entry, path=path))
        own = vault.walk(AGENT, [IMPORTED])
        awaited = [path for path in own.evicted if path.endswith(".md") or path in own.unavailable]
        by_file = dict.fromkeys(awaited, Message("file.in_cloud"))
        by_file |= dict.fromkeys(own.conflicts, Message("problem.conflict"))
        return notices_of(language, general, by_file)


def failures(entries: Sequence[QueueEntry]) -> list[Notice]:
    failed = [entry for entry in entries if entry.status == "failed" and entry.stuck]
    return [Notice(entry.error, entry.path) for entry in sorted(failed, key=lambda e: e.path)]


def show_on_home(agent: Agent, found: Sequence[Notice], on_their_way: Collection[str]) -> None:
    """List the notices and the waiting messages on Home.

    A message that is on its way to a chat is left out, or each would change Home twice.
    """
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
    shown = waiting[:_MOST_SHOWN]
    items = [_item(Notice(shortened(without_markup(one.body), 400), one.path)) for one in shown]
    if len(waiting) > _MOST_SHOWN:
        items.append(agent.say("home.more_messages", count=len(waiting) - _MOST_SHOWN))
    heading, hint = (agent.say(f"home.{key}") for key in ("messages", "dismiss"))
    return f"\n## {heading}\n\n{markdown.listing(items)}\n\n{hint}\n\n" if items else ""


def _item(notice: Notice) -> str:
    if not notice.path:
        return inert_line(notice.text)
    return f"{link_or_name(notice.path)}: {inert_line(notice.text)}"
