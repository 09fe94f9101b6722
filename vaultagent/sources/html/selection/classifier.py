"""The chance that each line of a page is main content. tools/train_selection.py makes the model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np

from vaultagent.sources.html.selection import features
from vaultagent.sources.html.selection.outline import Numbers, Outline, names_of

MODEL = Path(__file__).with_name("model.npz")
_TELLING_WORDS = 30  # of a line, from its start
_ROWS_AT_ONCE = 200
# By what a page says that it is: how far the two readings of a classic article agree.
_AGREEMENT = {"NewsArticle": 0.6, "Article": 0.8}


@dataclass(frozen=True)
class Bags:
    """Some bags of words, as one list of the words' hashes and one of the bag that each is in."""

    count: int
    hashes: Numbers
    owners: Numbers

    @classmethod
    def of(cls, bags: Sequence[Iterable[str]]) -> "Bags":
        hashed = [{crc32(word.encode()) for word in bag} for bag in bags]
        hashes = np.array([one for bag in hashed for one in bag], dtype=np.uint32)
        return cls(len(bags), hashes, np.repeat(np.arange(len(bags)), list(map(len, hashed))))

    @property
    def shares(self) -> Numbers:
        """Each word counts for less in a full bag."""
        return np.asarray(np.bincount(self.owners)[self.owners] ** -0.5)


@dataclass(frozen=True)
class Lexicon:
    """How far each known word speaks for content or against it."""

    hashes: Numbers  # sorted
    weights: Numbers

    def scores(self, bags: Bags) -> Numbers:
        at = np.searchsorted(self.hashes, bags.hashes).clip(max=len(self.hashes) - 1)
        known = self.hashes[at] == bags.hashes
        return np.bincount(bags.owners, self.weights[at] * known * bags.shares, bags.count)


@dataclass(frozen=True)
class Forest:
    """Boosted trees, one a row, all full and of one depth. Node n's children are 2n+1 and 2n+2."""

    columns: Numbers
    thresholds: Numbers
    leaves: Numbers

    def chances(self, table: Numbers) -> Numbers:
        parts = np.split(table, range(_ROWS_AT_ONCE, len(table), _ROWS_AT_ONCE))
        return np.asarray(1 / (1 + np.exp(-np.concatenate(list(map(self._sums, parts))))))

    def _sums(self, table: Numbers) -> Numbers:
        trees, forks = self.columns.shape
        roots = np.arange(trees) * forks
        rows = np.arange(len(table))[:, None] * table.shape[1]
        nodes = np.zeros((len(table), trees), dtype=int)
        for _ in range(forks.bit_length()):
            at = roots + nodes
            nodes = (
                2 * nodes
                + 1
                + (table.take(rows + self.columns.take(at)) > self.thresholds.take(at))
            )
        return np.asarray(self.leaves[np.arange(trees), nodes - forks].sum(axis=1))


def name_bags(page: Outline) -> Bags:
    """What each block is called. The page's own classes describe no part of it."""
    return Bags.of([() if b.tag in ("html", "body") else names_of(b.element) for b in page.blocks])


def text_bags(page: Outline) -> Bags:
    return Bags.of([words[:_TELLING_WORDS] for words in page.words])


def chances(page: Outline, extracted: Sequence[str]) -> Numbers:
    """The first pass judges each line by its features, and the second by the first's verdicts."""
    names, text, first, second = _model()
    by_words = features.of_words(page, names.scores(name_bags(page)), text.scores(text_bags(page)))
    table = np.hstack([features.of_lines(page, extracted), by_words])
    judged = second.chances(features.of_first_pass(page, first.chances(table)))
    return with_second_opinion(page, judged, extracted)


def with_second_opinion(page: Outline, judged: Numbers, extracted: Sequence[str]) -> Numbers:
    """In a classic article, trafilatura is the better judge of teasers, so its doubts count."""
    ours, its = judged > 0.5, features.found_in(page, extracted) > 0.5
    agreement = 2 * page.sizes[ours & its].sum() / (page.sizes @ ours + page.sizes @ its + 1)
    is_most_of_it = page.sizes @ (judged * its) > 0.5 * page.sizes @ judged
    declared = features.declared_types(page.blocks[0].element)
    needed = next((least for kind, least in _AGREEMENT.items() if kind in declared), 1)
    if not is_most_of_it or agreement <= needed:
        return judged
    is_paragraph = page.sizes * (1 - features.linked_shares(page)) > features.PARAGRAPH
    # A power below 1 raises a chance, and one above 1 lowers it.
    return np.asarray(judged ** np.select([its & is_paragraph, its], [0.7, 1.5], 6))


@cache
def _model() -> tuple[Lexicon, Lexicon, Forest, Forest]:
    with np.load(MODEL) as stored:
        names, text = (
            Lexicon(stored[f"{part}_hashes"], stored[f"{part}_weights"])
            for part in ("names", "text")
        )
        first, second = (
            Forest(*(stored[f"{part}_{key}"] for key in ("columns", "thresholds", "leaves")))
            for part in ("first", "second")
        )
    return names, text, first, second
