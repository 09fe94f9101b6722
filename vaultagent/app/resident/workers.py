"""The wiring of the workers. New background work is one more line in `Workers.in_order`."""

import threading
from collections.abc import Sequence
from functools import partial

from vaultagent.app.resident import cleanup, erase, notices
from vaultagent.app.resident.chat_worker import ChatWorker
from vaultagent.app.resident.lanes import Lanes
from vaultagent.app.resident.library_worker import LibraryWorker
from vaultagent.app.resident.mind_worker import MindWorker
from vaultagent.app.resident.search_worker import INDEX, SearchWorker
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.worker import Job, Json, Notice, Tell, Worker
from vaultagent.vault.watcher import Watcher


class Workers:
    """One vault's workers, with the lanes and the watcher that they share with the loop."""

    def __init__(self, agent: Agent, tell: Tell = lambda _: None) -> None:
        self._agent = agent
        self._has_worked = False
        self.wake = threading.Event()
        self.lanes = Lanes(agent.clock, self.wake.set)
        self.watcher = Watcher(self.wake.set, agent.clock)
        forget = partial(erase.finish, agent, partial(_rewrite_home, agent))
        search = SearchWorker(agent, tell, lambda: self.library.inbox.problems, forget)
        chat = ChatWorker(agent, self.lanes, self.wake.set, tell, lambda: self.library.entries)
        library = LibraryWorker(agent, self.watcher, tell, search.mark_due, chat.progress)
        self.search, self.chat = search, chat
        self.library: LibraryWorker = library
        self.in_order: list[Worker] = [
            notices.VaultWorker(agent),
            self.library,  # before search, which yields to its pages
            self.search,
            MindWorker(agent, self.search.mark_due, self.chat.typing),
            self.chat,
        ]

    def notices(self) -> list[Notice]:
        """Everything but the failed entries of the queue. Those about no file come first."""
        found = (one for worker in self.in_order for one in worker.notices(self._agent.language))
        return sorted(dict.fromkeys(found), key=lambda notice: notice.path)

    def show(self, found: Sequence[Notice]) -> None:
        """Bring Home and the body's files up to date, at the end of a round."""
        agent, entries = self._agent, self.library.entries
        notices.show_on_home(agent, [*found, *notices.failures(entries)], self.chat.on_their_way)
        agent.body_files.draw()
        if not any(entry.is_due(agent.clock.now()) and not entry.media for entry in entries):
            agent.body_files.list_diet()

    def doing(self) -> Json:
        """What is going on just now, for the plugin."""
        paths = {entry.id: entry.path for entry in self.library.entries}
        progress = {
            paths[key]: [self._agent.say(f"stage.{now.stage}"), now.fraction]
            for key, now in self.lanes.progress().items()
            if key in paths
        }
        return {"asleep": self._agent.sleep.asleep, "progress": progress}

    def note_work(self, jobs: Sequence[Job]) -> None:
        """An index job may only have looked, so the search worker says whether it worked."""
        self._has_worked |= self.library.inbox.changed or any(job.lane != INDEX for job in jobs)

    def clean_up_if_idle(self) -> None:
        is_idle = not self.lanes.busy and not self.library.inbox.settling
        if is_idle and (self._has_worked or self.search.worked):
            self._has_worked = self.search.worked = False
            cleanup.clear_cache(self._agent.paths.cache, {one.id for one in self.library.entries})
            cleanup.release_memory()


def _rewrite_home(agent: Agent) -> None:
    """New workers read the files afresh, so they repeat nothing that has just been forgotten."""
    found = Workers(agent).notices() + notices.failures(agent.queue.scan())
    notices.show_on_home(agent, found, ())
