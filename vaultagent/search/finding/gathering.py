"""Gather the passages that might answer a query, and what speaks for each."""

import json
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date, timedelta

from vaultagent.engines.embeddings.types import Near
from vaultagent.search import keywords
from vaultagent.search.filters import Condition
from vaultagent.search.finding import ranking, titles
from vaultagent.search.finding.query import Query
from vaultagent.search.finding.ranking import Candidate, Signals
from vaultagent.search.keywords import Scores
from vaultagent.search.store import LISTED, Counts, Store
from vaultagent.search.vectors import Vectors
from vaultagent.text import dates, stems
from vaultagent.text.words import folded_words
from vaultagent.vault.files import Vault
from vaultagent.vault.names import name_key

_MATCHES, _NEAREST, _STRONGEST = 300, 100, 80
_WEIGHED, _WITH_NEIGHBOURS = 100, 30  # of the best by words, and of the best by meaning
_BY_CHANCE = 50  # a place among the nearest
_FEW = 1_500  # passages; if a filter leaves no more, each one's vector is compared
_MOST_NEAREST = 2_500
_COPIES = 10  # of a paragraph that many notes share
_MOST_NAMED = 6
_LONG_NOTE = 2_000  # bytes
_JOINED = "passages p JOIN notes n ON n.id = p.note"


@dataclass
class Gatherer:
    _vault: Vault
    _store: Store
    _vectors: Vectors

    def gather(
        self, query: Query, condition: Condition, limit: int, today: date
    ) -> tuple[Signals, list[Candidate]]:
        most, counts = max(_NEAREST, 2 * limit), self._store.counts()
        with ThreadPoolExecutor(1) as beside:  # the child embeds while SQLite looks for words
            meaning = beside.submit(self._likeness, query.text, condition, most, counts)
            signals = self._by_words(query.text, condition, limit, today)
            named = titles.named_in_query(self._store, query.text, condition)[:_MOST_NAMED]
            first = self.first_passages(named, condition)
        likeness, chance = meaning.result()
        wanted = {*signals.dated, *signals.quoted, *(one.id for one in first)}
        steps = range(-ranking.REACH, ranking.REACH + 1)
        for scores in (signals.words, likeness):
            best = sorted(scores, key=scores.__getitem__, reverse=True)[: max(_WEIGHED, 3 * limit)]
            wanted.update(best, (n + step for n in best[:_WITH_NEIGHBOURS] for step in steps))
        candidates = self._candidates(wanted, condition)
        # While most vectors are missing, the nearest of the rest may be nowhere near.
        trust = counts.embedded / max(1, counts.embedded + counts.awaited)
        speakers = {one.speaker for one in candidates if one.speaker}
        return replace(
            signals,
            meaning={n: trust * score for n, score in ranking.scaled(likeness, candidates, most)},
            likeness=likeness,
            chance=chance,
            speakers={name for name in speakers if set(query.words) & set(folded_words(name))},
            named={one.note: one.id for one in first},
            about_talk=query.is_about_talk,
        ), candidates

    def first_passages(self, notes: Collection[int], condition: Condition) -> list[Candidate]:
        """Of each note, its first prose, or whatever it starts with if it has none."""
        sql = f"SELECT p.id FROM {_JOINED} WHERE p.note = ? AND {condition.sql}"
        found = (
            self._store.rows(f"{sql} AND role = 'prose' LIMIT 1", note, *condition.values)
            or self._store.rows(f"{sql} LIMIT 1", note, *condition.values)
            for note in notes
        )
        numbers = [rows[0][0] for rows in found if rows]
        read = {one.id: one for one in self._candidates(numbers, condition)} if numbers else {}
        return [read[number] for number in numbers if number in read]

    def _by_words(self, query: str, condition: Condition, limit: int, today: date) -> Signals:
        store = self._store
        wanted = keywords.frequencies(store, stems.wanted(query))
        words = keywords.matches(store, wanted, condition, max(_MATCHES, 3 * limit))
        quoted: set[int] = set()
        for phrase in stems.phrases(query):
            quoted.update(keywords.holding(store, phrase, condition, _MATCHES))
        words |= {number: 0.5 for number in quoted if number not in words}
        dated: list[int] = []
        if spans := dates.spans_in(query, today):
            days = [d.toordinal() for s in spans for d in (s.first, s.last + timedelta(3))]
            then = condition.also(" OR ".join(["p.day BETWEEN ? AND ?"] * len(spans)), *days)
            if len(words) >= _MATCHES:
                words |= keywords.matches(store, wanted, then, _STRONGEST)
            listed = f"SELECT p.id FROM {_JOINED} WHERE {then.sql} LIMIT {_STRONGEST}"
            dated = [number for (number,) in store.rows(listed, *then.values)]
        return Signals(
            words, keywords.shares(store, wanted), quoted=quoted, dated=set(dated), spans=spans
        )

    def _likeness(
        self, query: str, condition: Condition, most: int, counts: Counts
    ) -> tuple[Scores, float]:
        """That of the nearest passages, and what mere chance gives in a vault of this size."""
        near = (self._vectors.nearest(query, most) if counts.embedded else None) or []
        chance = max(0, near[_BY_CHANCE][1]) if len(near) > _BY_CHANCE else 0
        found = self._passages_of(near, condition)
        if len(found) < len(near) / 2:  # the filter took most of them, so look further
            listed = f"SELECT p.key FROM {_JOINED} WHERE p.key NOT NULL AND {condition.sql} LIMIT ?"
            keys = [key for (key,) in self._store.rows(listed, *condition.values, _FEW + 1)]
            if len(keys) > _FEW:
                near = self._vectors.nearest(query, max(most, _MOST_NEAREST)) or []
            elif keys:
                near = self._vectors.nearest(query, most, keys) or []
            found = self._passages_of(near, condition)
        return {number: likeness for likeness, numbers in found for number in numbers}, chance

    def _passages_of(self, near: Near, condition: Condition) -> list[tuple[float, list[int]]]:
        rows = self._store.rows(
            f"""SELECT near.key, (SELECT json_group_array(id) FROM (
                SELECT p.id FROM {_JOINED} WHERE p.key = near.value AND {condition.sql} LIMIT ?
            )) FROM json_each(?) near ORDER BY near.key""",
            *condition.values,
            _COPIES,
            json.dumps([key for key, _ in near]),
        )
        return [(near[at][1], json.loads(numbers)) for at, numbers in rows if numbers != "[]"]

    def _candidates(self, numbers: Collection[int], condition: Condition) -> list[Candidate]:
        rows = self._store.rows(
            f"""SELECT p.id, note, unit, day, speaker, asks, p.size, role, highlighted, outside,
                record, n.size > {_LONG_NOTE}, n.kind = 'canvas' OR instr(n.key, ?) = 1
            FROM {_JOINED} WHERE p.id IN {LISTED} AND {condition.sql}""",
            f"{name_key(self._vault.processed)}/",
            json.dumps(list(numbers)),
            *condition.values,
        )
        return [Candidate(*row) for row in rows]
