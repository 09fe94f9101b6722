"""Which notes are about the same thing as a given one, and which tags the vault has for it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from vaultagent.core.wording import LANGUAGES
from vaultagent.search import keywords
from vaultagent.search.filters import Condition, Filters, condition_of
from vaultagent.search.store import Store
from vaultagent.search.vectors import Vectors
from vaultagent.text import stems
from vaultagent.text.words import folded_words
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import AGENT

MOST = 3
LIKE_IN_MEANING = 0.5
LIKE_IN_WORDS = 0.25

_CANDIDATES = 6  # by keywords, and as many by vectors
_SAMPLED = 16  # passages of a note
_LEADING_TERMS = 12
_FEWEST_TERMS = 4
_MENTIONS = 3


@dataclass(frozen=True)
class Relative:
    path: str
    title: str


@dataclass(frozen=True)
class Related:
    notes: tuple[Relative, ...] = ()
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Profile:
    note: int
    keys: list[str]
    terms: Counter[str]


class RelatedFinder:
    """Finds related notes, but no private ones: a link or a tag would carry their names off."""

    def __init__(self, vault: Vault, store: Store, vectors: Vectors) -> None:
        self._vault = vault
        self._store = store
        self._vectors = vectors

    def of(self, path: str) -> Related:
        found = self._store.rows("SELECT id FROM notes WHERE path = ?", path)
        if not found:
            return Related()
        own = self._profile(found[0][0])
        similarity = self.similarity(own)
        alike = (note for note in similarity if similarity[note] >= 1)
        chosen = sorted(alike, key=lambda note: -similarity[note])[:MOST]
        rows = (self._store.rows("SELECT path, title FROM notes WHERE id = ?", n) for n in chosen)
        notes = tuple(Relative(*row[0]) for row in rows if row)
        return Related(notes, self._shared_tags(own, chosen))

    def similarity(self, own: _Profile) -> dict[int, float]:
        """How like `own` each candidate note is, by its id. From 1 up, it is like enough."""
        others = [self._profile(note) for note in self._candidates(own)]
        others = [other for other in others if len(other.terms) >= _FEWEST_TERMS]
        if not others or len(own.terms) < _FEWEST_TERMS:
            return {}
        meanings = self._vectors.similarity([own.keys, *(other.keys for other in others)])
        if meanings is None:
            return {one.note: _cosine(own.terms, one.terms) / LIKE_IN_WORDS for one in others}
        pairs = zip(others, meanings, strict=True)
        return {one.note: like / LIKE_IN_MEANING for one, like in pairs}

    def preferred(self, tags: Sequence[str]) -> list[str]:
        """Each tag as the vault spells it, if the vault has one that says the same."""
        condition = condition_of(Filters(), self._vault)
        used = self._store.rows(
            f"""SELECT tag FROM tags JOIN notes n ON n.id = note WHERE {condition.sql}
            GROUP BY tag ORDER BY count(*), tag""",
            *condition.values,
        )
        known = {sense: tag for (tag,) in used for sense in _senses(tag)}
        return [next((known[s] for s in _senses(tag) if s in known), tag) for tag in tags]

    def _candidates(self, own: _Profile) -> list[int]:
        condition = self._linkable(own.note)
        leading = [(term,) for term, _ in own.terms.most_common(_LEADING_TERMS)]
        matched = keywords.matches(
            self._store, keywords.frequencies(self._store, leading), condition, 60
        )
        by_words = [self._notes("p.id = ?", number, condition) for number in matched]
        near = self._vectors.around(own.keys, 200) if own.keys else None
        by_meaning = [self._notes("p.key = ?", key, condition) for key, _ in near or ()]
        firsts = (
            list(dict.fromkeys(note for notes in found for note in notes))[:_CANDIDATES]
            for found in (by_words, by_meaning)
        )
        return list(dict.fromkeys(note for notes in firsts for note in notes))

    def _linkable(self, note: int) -> Condition:
        condition = condition_of(Filters(), self._vault).outside(AGENT, self._vault.inbox)
        return condition.also("n.kind != 'canvas' AND n.id != ?", note)

    def _notes(self, where: str, value: object, condition: Condition) -> list[int]:
        rows = self._store.rows(
            f"""SELECT n.id FROM passages p JOIN notes n ON n.id = p.note
            WHERE {where} AND {condition.sql} LIMIT 3""",
            value,
            *condition.values,
        )
        return [note for (note,) in rows]

    def _profile(self, note: int) -> _Profile:
        """A note's terms and vectors, from its longest passages and not its properties."""
        rows = self._store.rows(
            """SELECT p.key, body, context FROM (
                SELECT id, key FROM passages WHERE note = ? AND unit >= 0
                ORDER BY min(size, 250) DESC, id * 7919 % 101 LIMIT ?
            ) p JOIN words ON words.rowid = p.id""",
            note,
            _SAMPLED,
        )
        found = " ".join([*(body for _, body, _ in rows), *{context for _, _, context in rows}])
        empty = stems.empty_stems()
        terms = Counter(t for t in found.split() if len(t) > 2 and t.isalpha() and t not in empty)
        return _Profile(note, [key for key, _, _ in rows if key], terms)

    def _shared_tags(self, own: _Profile, notes: Sequence[int]) -> tuple[str, ...]:
        """The tags of `notes` that name a subject of this note, which leaves out such as #todo."""
        rows = (self._store.rows("SELECT tag FROM tags WHERE note = ?", note) for note in notes)
        return tuple(
            tag
            for tag in dict.fromkeys(tag for found in rows for (tag,) in found)
            if (words := folded_words(_leaf(tag)))
            and all(sum(own.terms[form] for form in stems.forms(w)) >= _MENTIONS for w in words)
        )


def _leaf(tag: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tag.rpartition("/")[2])


def _senses(tag: str) -> list[str]:
    """A tag's stems, the same for #MachineLearning and #topic/machine_learning."""
    words = folded_words(_leaf(tag))
    return [*filter(None, ("".join(stems.stems(words, one)) for one in LANGUAGES))]


def _cosine(one: Counter[str], other: Counter[str]) -> float:
    def length(terms: Counter[str]) -> float:
        return math.hypot(*(1 + math.log(count) for count in terms.values()))

    shared = one.keys() & other.keys()
    dot = sum((1 + math.log(one[term])) * (1 + math.log(other[term])) for term in shared)
    return dot / (length(one) * length(other))
