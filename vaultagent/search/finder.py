"""One query, from its text to its hits."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import accumulate

from vaultagent.engines.embeddings.encoder_model import EncoderModel
from vaultagent.engines.embeddings.types import Near
from vaultagent.search import keywords, passages, ranking
from vaultagent.search.child import SearchChild
from vaultagent.search.filters import Condition, Filters, condition_of
from vaultagent.search.private_notes import Screen
from vaultagent.search.ranking import Candidate, Evidence, Scores
from vaultagent.search.store import LISTED, Counts, Store
from vaultagent.search.vectors import Vectors
from vaultagent.text import dates, stems
from vaultagent.text.words import folded_words, language_in
from vaultagent.vault.files import Vault
from vaultagent.vault.names import name_key

_QUERY_CHARACTERS = 1_000
_MATCHES, _NEAREST, _STRONGEST = 300, 100, 80
_FEW = 1_500  # passages; if a filter leaves no more, each one's vector is compared
_MOST_NEAREST = 2_500
_COPIES = 10  # of a paragraph that many notes share
_RERANKED, _RERANKED_BYTES = 20, 11_000
_BEFORE_CHARACTERS = 120
_JOINED = "passages p JOIN notes n ON n.id = p.note"


@dataclass(frozen=True)
class Hit:
    """A passage that was found. The fields are the public keys of `search --json`."""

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
    _store: Store
    _vectors: Vectors
    _search_child: SearchChild
    _reranker: EncoderModel

    def find(
        self, query: str, filters: Filters, limit: int, today: date, allows: Screen | None = None
    ) -> list[Hit]:
        query = " ".join(query[:_QUERY_CHARACTERS].encode(errors="replace").decode().split())
        if not folded_words(query):
            return []
        condition = condition_of(filters, self._vault)
        with ThreadPoolExecutor(1) as beside:  # the child embeds while SQLite looks for words
            most, counts = max(_NEAREST, 2 * limit), self._store.counts()
            meaning = beside.submit(self._meaning, query, condition, most, counts)
            evidence = self._by_words(query, condition, limit, today)
        evidence = replace(evidence, meaning=meaning.result())
        candidates = self._candidates(evidence, condition)
        said = set(folded_words(query))
        speakers = {one.speaker for one in candidates if one.speaker}
        named = {name for name in speakers if said.intersection(folded_words(name))}
        order = ranking.ranked(candidates, replace(evidence, named=named))
        return self._reranked(query, self._hits(order, max(limit, _RERANKED), allows))[:limit]

    def _by_words(self, query: str, condition: Condition, limit: int, today: date) -> Evidence:
        store, wanted = self._store, stems.wanted(query)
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
        return Evidence(words, {}, quoted, set(dated), spans)

    def _meaning(self, query: str, condition: Condition, most: int, counts: Counts) -> Scores:
        if not counts.embedded:
            return {}
        near = self._vectors.nearest(query, most) or []
        found = self._passages_of(near, condition)
        if len(found) < len(near) / 2:  # the filter took most of them, so look further
            listed = f"SELECT p.key FROM {_JOINED} WHERE p.key NOT NULL AND {condition.sql} LIMIT ?"
            keys = [key for (key,) in self._store.rows(listed, *condition.values, _FEW + 1)]
            if len(keys) > _FEW:
                near = self._vectors.nearest(query, max(most, _MOST_NEAREST)) or []
            elif keys:
                near = self._vectors.nearest(query, most, keys) or []
            found = self._passages_of(near, condition)
        # While most vectors are missing, the nearest of the rest may be nowhere near.
        trust = counts.embedded / (counts.embedded + counts.awaited)
        scores = ranking.scaled([cosine for cosine, _ in found], most)
        return {
            number: trust * score
            for score, (_, numbers) in zip(scores, found, strict=True)
            for number in numbers
        }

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

    def _candidates(self, evidence: Evidence, condition: Condition) -> list[Candidate]:
        matched = sorted({*evidence.words, *evidence.meaning}, key=evidence.strength, reverse=True)
        steps = range(-ranking.REACH, ranking.REACH + 1)
        nearby = (number + step for number in matched[:_STRONGEST] for step in steps)
        rows = self._store.rows(
            f"""SELECT p.id, note, unit, day, speaker, asks, p.size,
                n.kind = 'canvas' OR instr(n.key, ?) = 1
            FROM {_JOINED} WHERE p.id IN {LISTED} AND {condition.sql}""",
            f"{name_key(self._vault.processed)}/",
            json.dumps(list({*matched, *nearby, *evidence.dated})),
            *condition.values,
        )
        return [Candidate(*row) for row in rows]

    def _hits(
        self, order: Sequence[tuple[float, Candidate]], most: int, allows: Screen | None
    ) -> list[tuple[Hit, str]]:
        """One hit for each paragraph, with the text that the reranker is to read."""
        hits: list[tuple[Hit, str]] = []
        units, texts = set(), set()
        for score, one in order:
            rows = self._store.rows(
                f"""SELECT path, line_start, line_end, heading, text, title, kind, meaning, outside
                FROM {_JOINED} JOIN texts t ON t.id = p.id WHERE p.id = ?""",
                one.id,
            )
            if not rows or (one.note, one.unit) in units:
                continue
            path, first, last, heading, text, title, kind, meaning, outside = rows[0]
            words = meaning.rpartition("\n")[2]
            if (one.copy and words in texts) or (allows and not allows(path, first, last)):
                continue
            units.add((one.note, one.unit))
            texts.add(words)
            day = date.fromordinal(one.day).isoformat()
            hit = Hit(path, first, last, heading, text, score, title, kind, day, bool(outside))
            to_read = f"{self._turn_before(one)}\n{words}" if one.speaker else f"{title}\n{meaning}"
            hits.append((hit, to_read))
            if len(hits) == most:
                break
        return hits

    def _turn_before(self, turn: Candidate) -> str:
        sql = "SELECT text FROM passages JOIN texts USING (id) WHERE id = ? AND note = ?"
        rows = self._store.rows(sql, turn.id - 1, turn.note)
        text = passages.without_markup(rows[0][0]) if rows else ""
        return text[-_BEFORE_CHARACTERS:].partition(" ")[2]

    def _reranked(self, query: str, found: list[tuple[Hit, str]]) -> list[Hit]:
        sizes = accumulate(len(f"{query} {text}".encode()) for _, text in found[:_RERANKED])
        fitting = sum(size <= _RERANKED_BYTES for size in sizes)
        texts = [text for _, text in found[:fitting]]
        scores = None
        if len(texts) > 1 and self._can_rerank([query, *texts]):
            scores = self._search_child.rerank(self._reranker, query, texts)
        scores = scores or [0]
        scores += [min(scores)] * (len(found) - len(scores))
        hits = [
            replace(hit, score=round(hit.score + ranking.RERANKER_WEIGHT * score, 3))
            for (hit, _), score in zip(found, scores, strict=False)
        ]
        return sorted(hits, key=lambda hit: -hit.score)

    def _can_rerank(self, texts: Sequence[str]) -> bool:
        """A model that knows only English would push down whatever is in Spanish."""
        if not self._search_child.can_use(self._reranker):
            return False
        if (self._reranker.about() or {}).get("multilingual"):
            return True
        query, *others = (language_in(folded_words(text)) for text in texts)
        return query == "en" and "es" not in others
