"""Passages that hold a query's words."""

import math
from collections.abc import Mapping, Sequence

from vaultagent.search.filters import Condition
from vaultagent.search.store import Store
from vaultagent.text.stems import Forms, empty_stems

_CONTEXT_WEIGHT = 0.5
_MOST_MATCHES = 10_000  # scoring takes time for each, and the commonest words add the least
_JOINED = "words JOIN passages p ON p.id = words.rowid JOIN notes n ON n.id = p.note"


Scores = dict[int, float]  # by a passage's id
Frequencies = Mapping[Forms, int]  # in how many passages each of a query's words stands


def frequencies(store: Store, wanted: Sequence[Forms]) -> Frequencies:
    return {forms: _frequency(store, forms) for forms in wanted}


def shares(store: Store, wanted: Frequencies) -> dict[Forms, float]:
    """How much of the query's subject each word is. A filler such as "like" is none of it."""
    telling = [forms for forms in wanted if empty_stems().isdisjoint(forms)] or list(wanted)
    total = store.counts().passages
    weights = {forms: 1 + _rarity(max(1, wanted[forms]), total) for forms in telling}
    return {forms: weight / sum(weights.values()) for forms, weight in weights.items()}


def matches(store: Store, wanted: Frequencies, condition: Condition, most: int) -> Scores:
    """BM25 by passage, scaled so that a passage with each word once gets about 1.

    A word that the vault lacks counts as a rare one that was missed. A question in one language
    over notes in another thus gets little from keywords, and its vectors decide.
    """
    total = store.counts().passages
    counted = sorted((count, forms) for forms, count in wanted.items())
    present = [(count, forms) for count, forms in counted if count]
    if not present:
        return {}
    chosen: list[str] = []
    matched = 0
    for count, forms in present:
        if matched and matched + count > _MOST_MATCHES:
            break
        chosen += forms
        matched += count
    source = "words" if condition == Condition() else _JOINED
    found = store.rows(
        f"""SELECT words.rowid, -bm25(words, 1, {_CONTEXT_WEIGHT}) AS score FROM {source}
        WHERE words MATCH ? AND {condition.sql} ORDER BY score DESC LIMIT ?""",
        _any_of(chosen),
        *condition.values,
        most,
    )
    rarities = [_rarity(count, total) for count, _ in counted]
    if found and found[0][1] < 0.01:
        # FTS5 gives next to nothing for a word that half of all passages have, as in a new vault.
        share = len(present) / len(counted)
        return {number: share * score / found[0][1] for number, score in found}
    return {number: score / sum(rarities) for number, score in found}


def holding(store: Store, phrase: Forms, condition: Condition, most: int) -> list[int]:
    sql = f"SELECT p.id FROM {_JOINED} WHERE words MATCH ? AND {condition.sql} LIMIT ?"
    found = store.rows(sql, _any_of(phrase), *condition.values, most)
    return [number for (number,) in found]


def _frequency(store: Store, forms: Forms) -> int:
    found = (store.rows("SELECT doc FROM vocabulary WHERE term = ?", form) for form in forms)
    return sum(rows[0][0] for rows in found if rows)


def _rarity(count: int, total: int) -> float:
    return max(0.01, math.log((max(0, total - count) + 0.5) / (count + 0.5)))


def _any_of(stems: Sequence[str]) -> str:
    """Stems hold only letters and digits, so in quotes none can be an operator."""
    return " OR ".join(f'"{stem}"' for stem in dict.fromkeys(stems))
