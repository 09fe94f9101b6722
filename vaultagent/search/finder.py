"""One query, from its text to its hits."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import accumulate, islice

from vaultagent.engines.embeddings.encoder_model import EncoderModel
from vaultagent.search.child import SearchChild
from vaultagent.search.filters import Condition, Filters, condition_of, having
from vaultagent.search.finding import arranging, nearness, paragraphs, ranking, titles
from vaultagent.search.finding.gathering import Gatherer
from vaultagent.search.finding.paragraphs import FoundParagraph
from vaultagent.search.finding.query import Query
from vaultagent.search.finding.ranking import Candidate, Ranked
from vaultagent.search.private_notes import Screen
from vaultagent.search.store import Store
from vaultagent.text.words import folded_words, language_in
from vaultagent.vault.files import Vault
from vaultagent.vault.names import within
from vaultagent.vault.note_table import NoteTable

_RERANKED, _RERANKED_BYTES = 20, 11_000
_LEADS = 2
_MOST_NAMED = 6


@dataclass(frozen=True)
class Hit:
    """A paragraph that was found. The fields are the public keys of `search --json`."""

    path: str
    line_start: int
    line_end: int
    heading: str
    text: str
    score: float
    title: str
    kind: str
    date: str
    outside: bool
    near: bool = True  # it bears on the query, and is not only the best of what is left


@dataclass
class Finder:
    _vault: Vault
    _table: NoteTable
    _store: Store
    _gatherer: Gatherer
    _search_child: SearchChild
    _reranker: EncoderModel

    def find(
        self, text: str, filters: Filters, limit: int, today: date, allows: Screen | None = None
    ) -> list[Hit]:
        query = Query.typed(text)
        if not query.words:
            return []
        condition = having(condition_of(filters, self._vault), filters, self._table)
        signals, candidates = self._gatherer.gather(query, condition, limit, today)
        ranked = ranking.ranked(candidates, signals)
        read = paragraphs.read(self._store, ranked, allows)
        fresh = (one for one in read if not self._is_echo(one, query))
        found = list(islice(fresh, max(_RERANKED, 2 * limit)))
        self._rerank(query, found)
        named = arranging.lift_named(found, signals.named)
        nearness.mark(found, signals)
        if not filters.folders and not any(one.near for one in found):
            found = nearness.without_noise(found, signals)
        order = arranging.arranged(found, query.is_about_talk)
        leads = _leads(order, {one.passage.id for one in named})
        followed = [self._followed(one, ranked, condition, allows) for one in leads]
        return _as_hits(arranging.with_followed(order, followed)[:limit])

    def _is_echo(self, one: FoundParagraph, query: Query) -> bool:
        """A question that was asked before matches best, and answers nothing."""
        is_said = one.passage.record or within(one.path, self._vault.inbox)
        return is_said and query.is_asked_in(one.words)

    def _rerank(self, query: Query, found: Sequence[FoundParagraph]) -> None:
        """Add the reranker's word to each paragraph's score."""
        sizes = accumulate(len(f"{query.text} {one.to_rerank}".encode()) for one in found)
        fitting = min(_RERANKED, sum(size <= _RERANKED_BYTES for size in sizes))
        texts = [one.to_rerank for one in found[:fitting]]
        odds: list[float] = []
        if texts and self._can_rerank([query.text, *texts]):
            odds = self._search_child.rerank(self._reranker, query.text, texts) or []
        for at, one in enumerate(found if odds else ()):
            one.odds = odds[at] if at < len(odds) else min(odds)
            one.score += ranking.RERANKER_WEIGHT * one.odds

    def _can_rerank(self, texts: Sequence[str]) -> bool:
        """A model that knows only English would push down whatever is in Spanish."""
        if not self._search_child.can_use(self._reranker):
            return False
        if (self._reranker.about() or {}).get("multilingual"):
            return True
        query, *others = (language_in(folded_words(text)) for text in texts)
        return query == "en" and "es" not in others

    def _followed(
        self, lead: FoundParagraph, ranked: Ranked, condition: Condition, allows: Screen | None
    ) -> list[FoundParagraph]:
        """A paragraph of each note that `lead` names: its best for the query, or else its first."""
        notes = titles.named_in_passage(self._store, lead.text, lead.path, condition)
        notes = [note for note in notes if note != lead.passage.note][:_MOST_NAMED]
        if not notes:
            return []
        first = [(0.0, one) for one in self._gatherer.first_passages(notes, condition)]
        best: dict[int, tuple[float, Candidate]] = {}
        for score, one in [*ranked, *first]:
            if one.note in notes and one.role == "prose" and not one.copy:
                best.setdefault(one.note, (score, one))
        found = paragraphs.read(self._store, best.values(), allows)
        return [replace(paragraph, near=True) for paragraph in found]


def _leads(order: Sequence[FoundParagraph], named: Collection[int]) -> list[FoundParagraph]:
    """The hits whose links and titles are followed: those that the query names, and the best."""
    first = [one for one in order if one.passage.id in named]
    best = [one for one in order[:_LEADS] if one.passage.id not in named]
    return [one for one in first + best if one.near and not one.passage.speaker]


def _as_hits(order: Sequence[FoundParagraph]) -> list[Hit]:
    """A paragraph that was put behind a weaker one takes that one's score."""
    scores = accumulate((round(one.score, 3) for one in order), min)
    return [
        Hit(
            *(one.path, one.line_start, one.line_end, one.heading, one.text, score),
            *(one.title, one.kind, date.fromordinal(one.passage.day).isoformat()),
            *(bool(one.passage.outside), one.near),
        )
        for one, score in zip(order, scores, strict=True)
    ]
