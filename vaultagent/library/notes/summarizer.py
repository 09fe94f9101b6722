"""Summarise a source with the model, or else offline. A note never waits for a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from vaultagent.brain.budget import OverBudget
from vaultagent.brain.errors import BrainDeclined, BrainDown
from vaultagent.brain.summary.extractive import ExtractiveSummaryWriter
from vaultagent.brain.summary.interface import Gist, Material, Summary, SummaryWriter
from vaultagent.core import backoff
from vaultagent.core.clock import Clock
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Language, Message
from vaultagent.vault.markup.inert import inert_tag

_FIRST_REST = 15
_LONGEST_REST = 3600
_REST_FOR_NEW_SOURCES = 60


@dataclass(frozen=True)
class SummaryResult:
    summary: Summary
    model_down: bool = False
    declined: Message | None = None


@dataclass
class Summarizer:
    _brain: SummaryWriter | None  # None unless the owner chose a model
    _clock: Clock
    _preferred: Callable[[Sequence[str]], list[str]]  # gives the vault's own spelling of tags
    trouble: Message | None = None
    _failed_at: float = float("-inf")
    _rest: float = 0

    def model_ready_in(self) -> float | None:
        """Seconds until it is worth asking the model to catch up. None if there is no model."""
        if self._brain is None:
            return None
        return max(0, self._failed_at + self._rest - self._clock.ticks())

    def write(
        self, material: Material, language: Language, private: bool, report: Report
    ) -> SummaryResult:
        report(Progress("summarising"))
        plain = ExtractiveSummaryWriter().summarize(material, language, report)
        has_words = plain.text or any(part.paragraphs for part in material.parts)
        if self._brain is None or private or not has_words:
            return SummaryResult(plain)
        if self._clock.ticks() - self._failed_at < min(self._rest, _REST_FOR_NEW_SOURCES):
            return SummaryResult(plain, model_down=True)
        try:
            summary = self._brain.summarize(material, language, report)
        except BrainDeclined as error:
            return SummaryResult(plain, declined=error.message)
        except BrainDown as error:
            self.trouble, self._failed_at = error.message, self._clock.ticks()
            self._rest = backoff.next_rest(self._rest, max(_FIRST_REST, error.wait), _LONGEST_REST)
            if isinstance(error, OverBudget):  # asking again is free, and the owner may raise it
                self._rest = _FIRST_REST
            return SummaryResult(plain, model_down=True)
        self.trouble, self._rest = None, 0
        # What the model left out of a chapter, or got wrong, is filled in from the extract.
        chapters = {}
        for number, extract in plain.chapters.items():
            own = summary.chapters.get(number, extract)
            chapters[number] = Gist(own.title or extract.title, own.points or extract.points)
        tags = self._preferred(list(filter(None, map(inert_tag, summary.tags))))
        return SummaryResult(replace(summary, chapters=chapters, tags=tuple(tags)))
