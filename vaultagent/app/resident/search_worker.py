"""The search worker: it keeps the index up to date, and answers searches."""

import sqlite3
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from functools import partial

from vaultagent.app.resident import requests
from vaultagent.app.resident.library_worker import PAGES
from vaultagent.app.wiring.agent import Agent
from vaultagent.core import limits
from vaultagent.core.errors import Failure, explain
from vaultagent.core.progress import Progress, Report, ignore_progress
from vaultagent.core.wording import Language, Message
from vaultagent.core.worker import Due, Handlers, Job, Json, Lane, Notice, Tick, Worker, notices_of
from vaultagent.search.filters import Filters
from vaultagent.search.index import QUICK

INDEX = Lane("index")
_SWEEP_SECONDS = 30
_SCAN_AGE = 5  # seconds for which a routine sweep uses the vault's last scan
_RELINK_SECONDS = 3600
_SEARCH_PATIENCE = 5
_RELATED_PATIENCE = 30


@dataclass
class SearchWorker(Worker):
    _agent: Agent
    _tell: Callable[[Message], None]
    _inbox_problems: Callable[[], Collection[str]]
    _finish_forgetting: Callable[[], None]

    def __post_init__(self) -> None:
        self.worked = False  # as opposed to having only looked
        self._index = self._agent.index
        self._unlinked: dict[str, Message] = {}
        self._due = float("-inf")
        self._took = 0.0
        self._link_again = 0.0

    def mark_due(self) -> None:
        self._due = float("-inf")

    def poll(self, tick: Tick) -> Due:
        """Indexing waits while there are pages to read."""
        if tick.is_first:
            self.mark_due()
        if any(job.lane == PAGES for job in tick.jobs):
            return Due()
        if self._agent.clock.ticks() < self._due and not self._to_link():
            return Due()
        return Due([Job("index", "index", INDEX, partial(self._keep_up, tick.wait_for_quiet))])

    def notices(self, language: Language) -> list[Notice]:
        told, by_file = self._inbox_problems(), self._index.unread | self._unlinked
        untold = {path: why for path, why in by_file.items() if path not in told}
        return notices_of(language, self._index.troubles, untold)

    def handlers(self) -> Handlers:
        return {
            requests.SearchRequest: self._search,
            requests.RelatedRequest: self._link_now,
            requests.ReindexRequest: self._rebuild,
            requests.ForgetRequest: self._forget,
        }

    def status(self) -> Json:
        with suppress(Failure, OSError, sqlite3.Error):  # the index's job tells why
            return self._state()
        return {}

    def close(self) -> None:
        self._index.close()

    def _search(self, request: requests.SearchRequest) -> Json:
        if request.first:
            self._index.catch_up(ignore_progress, _SEARCH_PATIENCE)
        hits = self._index.find(request.query, _filters(request), request.limit)
        return {"hits": [asdict(hit) for hit in hits], **self._state()}

    def _link_now(self, request: requests.RelatedRequest) -> Json:
        self._agent.catalog.refresh()
        paths = [path for path in self._to_link() if path in request.paths]
        if paths and self._index.catch_up(ignore_progress, _RELATED_PATIENCE):
            self._link(paths, ignore_progress)
        return self._state()

    def _rebuild(self, _: requests.ReindexRequest) -> Json:
        self._index.discard()
        self._index.sweep(ignore_progress)
        self._index.fill(ignore_progress)
        return self._state()

    def _forget(self, _: requests.ForgetRequest) -> Json:
        self._finish_forgetting()
        return self._state()

    def _state(self) -> Json:
        counts, progress = self._index.counts(), self._index.progress
        return {
            "index": asdict(counts) | {"progress": asdict(progress) if progress else None},
            "warnings": [trouble.render(self._agent.language) for trouble in self._index.troubles],
        }

    def _keep_up(self, wait_for_quiet: bool, report: Report) -> None:
        clock = self._agent.clock
        paths = self._to_link()
        began, first = clock.ticks(), self._due < 0
        self._due = float("inf")  # unless `mark_due` is called while this job runs
        try:
            took = self._index_all(report, paths, wait_for_quiet and not first)
        except BaseException:
            self.mark_due()
            raise
        if wait_for_quiet and self._due > began:
            self._due = clock.ticks() + max(_SWEEP_SECONDS, limits.IDLE_RATIO * took)

    def _index_all(self, report: Report, paths: list[str], wait_for_quiet: bool) -> float:
        """Update the index. Returns how long an idle sweep takes, or 0 if vectors still wait."""
        index, clock = self._index, self._agent.clock
        self._finish_forgetting()  # in case a `forget` was cut short
        began = clock.ticks()
        changed = index.sweep(report, scan_age=_SCAN_AGE if wait_for_quiet and not paths else 0)
        if not changed:  # the walk counts, even if this sweep was spared it
            self._took = max(clock.ticks() - began, self._agent.catalog.took)
        self.worked = self.worked or changed
        if paths or not (wait_for_quiet and changed) or index.counts().awaited > QUICK:
            index.fill(self._telling(report))
        self._link(paths, report)
        return 0 if changed and index.by_meaning and index.counts().awaited else self._took

    def _telling(self, report: Report) -> Report:
        """Add to `report` a line in the terminal for each tenth of a long wait."""
        told = set()
        long = self._index.counts().awaited > QUICK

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
            self._unlinked = {}
        return [path for path in self._agent.related_links.pending() if path not in self._unlinked]

    def _link(self, paths: list[str], report: Report) -> None:
        for path in paths:
            report(Progress("indexing"))
            try:
                self._agent.related_links.link(path)
            except (Failure, OSError) as error:
                self._link_again = self._agent.clock.ticks() + _RELINK_SECONDS
                self._unlinked = self._unlinked | {path: explain(error)}
            self.mark_due()


def _filters(request: requests.SearchRequest) -> Filters:
    """The socket is the owner's alone, so private notes are included."""
    ends = (request.since, request.until)
    since, until = (date.fromisoformat(end) if end else None for end in ends)
    folders, tags, kinds = tuple(request.folders), tuple(request.tags), tuple(request.kinds)
    where = tuple((key, value) for key, value in request.where)
    return Filters(folders, tags, kinds, since, until, where=where, with_private=True)
