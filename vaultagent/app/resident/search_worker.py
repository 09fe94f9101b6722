"""The resident's side of search: keeping the index up to date, and answering commands."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import date
from typing import Any

from vaultagent.app.resident import erase
from vaultagent.app.resident.lanes import Job
from vaultagent.app.wiring.agent import Agent
from vaultagent.core import limits
from vaultagent.core.errors import Failure, explain
from vaultagent.core.progress import Progress, Report, ignore_progress
from vaultagent.core.wording import Message
from vaultagent.search.filters import Filters
from vaultagent.search.index import QUICK

_SWEEP_SECONDS = 30
_SCAN_AGE = 5  # seconds for which a routine sweep uses the vault's last scan
_RELINK_SECONDS = 3600
_SEARCH_PATIENCE = 5
_RELATED_PATIENCE = 30


class SearchWorker:
    def __init__(self, agent: Agent, tell: Callable[[Message], None]) -> None:
        self.unlinked: dict[str, Message] = {}
        self.worked = False  # as opposed to having only looked
        self._agent = agent
        self._tell = tell
        self._due = float("-inf")
        self._took = 0.0
        self._link_again = 0.0

    def jobs(self, patient: bool) -> list[Job]:
        """Without `patient`, the vectors do not wait for the owner to stop typing."""
        if self._agent.clock.ticks() < self._due and not self._to_link():
            return []
        return [Job("index", "index", "index", lambda report: self._keep_up(report, patient))]

    def mark_due(self) -> None:
        self._due = float("-inf")

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        index = self._agent.index
        self._agent.settings.refresh()
        match request["ask"]:
            case "search":
                if request["first"]:
                    index.catch_up(ignore_progress, _SEARCH_PATIENCE)
                hits = index.find(request["query"], _filters(request), request["limit"])
                return {"hits": [asdict(hit) for hit in hits], **self.state()}
            case "related":
                self._agent.catalog.refresh()
                paths = [path for path in self._to_link() if path in request["paths"]]
                if paths and index.catch_up(ignore_progress, _RELATED_PATIENCE):
                    self._link(paths, ignore_progress)
            case "forget":
                erase.finish(self._agent)
            case "reindex":
                index.discard()
                index.sweep(ignore_progress)
                index.fill(ignore_progress)
        return self.state()

    def state(self) -> dict[str, Any]:
        index = self._agent.index
        counts, progress = index.counts(), index.progress
        return {
            "index": asdict(counts) | {"progress": asdict(progress) if progress else None},
            "warnings": [trouble.render(self._agent.language) for trouble in index.troubles],
        }

    def _keep_up(self, report: Report, patient: bool) -> None:
        clock = self._agent.clock
        paths = self._to_link()
        began, first = clock.ticks(), self._due < 0
        self._due = float("inf")  # unless something hurries it while this runs
        try:
            took = self._index_all(report, paths, patient and not first)
        except BaseException:
            self.mark_due()
            raise
        if patient and self._due > began:
            self._due = clock.ticks() + max(_SWEEP_SECONDS, limits.IDLE_RATIO * took)

    def _index_all(self, report: Report, paths: list[str], patient: bool) -> float:
        """Returns how long it takes to find that nothing has changed, or 0 if vectors wait."""
        index, clock = self._agent.index, self._agent.clock
        erase.finish(self._agent)  # if one was cut short
        began = clock.ticks()
        changed = index.sweep(report, scan_age=_SCAN_AGE if patient and not paths else 0)
        if not changed:  # the walk counts, even if this sweep was spared it
            self._took = max(clock.ticks() - began, self._agent.catalog.took)
        self.worked = self.worked or changed
        if paths or not (patient and changed) or index.counts().awaited > QUICK:
            index.fill(self._telling(report))
        self._link(paths, report)
        return 0 if changed and index.by_meaning and index.counts().awaited else self._took

    def _telling(self, report: Report) -> Report:
        """A line in the terminal for each tenth of a long wait."""
        told = set()
        long = self._agent.index.counts().awaited > QUICK

        def telling(now: Progress) -> None:
            report(now)
            percent = 10 * int(10 * (now.fraction or 0))
            step = (now.stage, percent if now.stage == "embedding" else 0)
            if step not in told and (long or now.stage == "search_model"):
                told.add(step)
                self._tell(Message(f"run.{now.stage}", percent=percent))

        return telling

    def _to_link(self) -> list[str]:
        if self._agent.clock.ticks() >= self._link_again:
            self.unlinked = {}
        return [path for path in self._agent.related_links.pending() if path not in self.unlinked]

    def _link(self, paths: list[str], report: Report) -> None:
        for path in paths:
            report(Progress("indexing"))
            try:
                self._agent.related_links.link(path)
            except (Failure, OSError) as error:
                self._link_again = self._agent.clock.ticks() + _RELINK_SECONDS
                self.unlinked = self.unlinked | {path: explain(error)}
            self.mark_due()


def _filters(request: dict[str, Any]) -> Filters:
    """The socket is the owner's alone, so private notes are included."""
    since, until = (request[end] and date.fromisoformat(request[end]) for end in ("since", "until"))
    folders, tags, kinds = (tuple(request[name]) for name in ("folders", "tags", "kinds"))
    return Filters(folders, tags, kinds, since, until, with_private=True)
