"""Find the block that holds a quotation, or that bears out a claim."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from vaultagent.core.errors import Failure
from vaultagent.mind.citing import particulars, support
from vaultagent.mind.citing.claims import MARK, Claim
from vaultagent.mind.citing.exact_words import Wording
from vaultagent.mind.citing.particulars import Particulars
from vaultagent.mind.citing.seen import Seen
from vaultagent.mind.citing.source import Source
from vaultagent.mind.citing.support import Subjects
from vaultagent.search.filters import Filters
from vaultagent.search.index import Index
from vaultagent.search.passages import without_markup
from vaultagent.vault.markup.block_ids import NoteBlock

_MOST_SEARCHES = 6  # by meaning, in one check; each may take most of a second
_MOST_SPANNED = 6  # blocks that one quotation may run over
_BETWEEN = "ǁ"  # a letter that no quotation has, between blocks that were shown apart
# For a link to be added: the terms that a sentence shares with a block, and their share of its own.
_PLAINLY, _PLAIN_SHARE, _PLAIN_SHARE_TRANSLATED = 3, 0.6, 0.4


@dataclass(frozen=True)
class Located:
    source: Source
    blocks: tuple[NoteBlock, ...] = ()


class Grounds:
    """What one check looks in. Each note is read once, as it is now and as a model may see it."""

    def __init__(self, seen: Seen, index: Index) -> None:
        self._seen = seen
        self._index = index
        self._sources: dict[str, Source | None] = {}
        self._meant: dict[tuple[str, Source], NoteBlock | None] = {}  # as search found it

    def source(self, path: str) -> Source | None:
        if path not in self._sources:
            self._sources[path] = self._seen.source(path)
        return self._sources[path]

    @cached_property
    def shown(self) -> list[Located]:
        """Each block that was shown and is still there. The agent's own records come last."""
        found = []
        for path, blocks in self._seen.shown():
            if source := self.source(path):
                texts = {block.text for block in blocks}
                found += [Located(source, (one,)) for one in source.blocks if one.text in texts]
        return sorted(found, key=lambda one: one.source.is_agents)

    def holding(
        self, words: str, cited: Sequence[Located], others: Iterable[Source]
    ) -> Located | None:
        """Where quoted words are: as cited, in those notes, in what was shown, or in `others`."""
        for one in cited:
            own = [block for block in one.blocks if one.source.is_original(block)]
            if (span := Wording([block.text for block in own]).find(words)) is not None:
                return Located(one.source, tuple(own[span.start : span.stop]))
        for source in dict.fromkeys(one.source for one in cited):
            if found := _in_note(source, words):
                return found
        if (span := self._shown_wording.find(words)) is not None:
            first = self.shown[span.start // 2]
            if len(span) == 1 and first.source.is_original(first.blocks[0]):
                return first
        notes = dict.fromkeys([*others, *self._shown_by_note])
        return next(filter(None, (_in_note(source, words) for source in notes)), None)

    def bearing_out(self, claim: Claim, cited: Located) -> NoteBlock | None:
        """The note's best block for the claim. One that is cited stays, unless it is far worse."""
        source = cited.source
        own = _best(claim, cited.blocks) if len(cited.blocks) > 1 else None
        own = own or next(iter(cited.blocks), None)
        shared = _shared(claim, own) if own else 0
        if own and 2 * shared >= len(claim.terms):
            return own
        shown = self._shown_by_note.get(source, [])
        rivals = [*_best_of_shown(claim, source, shown), *source.sharing_most(claim.terms)]
        best = max(rivals, key=lambda block: _shared(claim, block), default=None)
        most = _shared(claim, best) if best else 0
        if own:
            return best if most >= max(2 * shared, shared + 2) else own
        if (
            best
            and most >= 2
            and (most >= _PLAINLY or support.in_one_language(claim.plain, best.text))
        ):
            return best
        if len(shown) == 1 and (most or not support.in_one_language(claim.plain, shown[0].text)):
            return shown[0]
        return self._by_meaning(claim, source) or (best if most >= 2 else None)

    def touches(self, claim: Claim, found: Located) -> bool:
        """Whether the blocks have more than a word of the claim."""
        return any(_shared(claim, block) > 1 for block in found.blocks)

    def is_foreign(self, terms: set[str], claim: Claim, source: Source) -> bool:
        """Whether a note plainly has nothing to do with a claim, or with the `terms` around it."""
        if any(len(terms & _terms(block.text)) > 1 for block in source.sharing_most(terms)):
            return False
        if source.has_in_summary(terms) or self._by_meaning(claim, source):
            return False
        was_searched = (claim.plain, source) in self._meant
        return was_searched or support.in_one_language(claim.plain, source.note.body[-2_000:])

    def plainly_behind(self, claim: Claim) -> Located | None:
        """The one passage that was shown on which a sentence plainly rests."""
        if (found := self.nearest_shown(claim)) is None:
            return None
        block = without_markup(found.blocks[0].text)
        return None if support.may_contradict(claim.plain, block) else found

    def nearest_shown(self, claim: Claim) -> Located | None:
        """The one passage that was shown and has most of a sentence's words."""
        best = self._shown_subjects.best(claim.terms)
        if not best or best[0][1] < _PLAINLY:
            return None
        found, shared = self._evidence[best[0][0]], best[0][1]
        if best[1:] and best[1][1] == shared:
            rival = self._evidence[best[1][0]]
            if rival.source is not found.source:
                return None
            found = found if found.source.is_original(found.blocks[0]) else rival
        text = found.blocks[0].text
        least = (
            _PLAIN_SHARE if support.in_one_language(claim.plain, text) else _PLAIN_SHARE_TRANSLATED
        )
        return found if shared >= least * len(claim.terms) else None

    def lacks(self, claim: Claim, cited: Sequence[Located]) -> str:
        """A figure or a name in the claim that neither its notes nor the rest of the turn have."""
        blocks = " ".join(block.text for one in cited for block in one.blocks)
        notes = [Particulars(blocks), *(one.source.particulars for one in cited)]
        known = [*notes, self._particulars]
        figure = particulars.lacking_figure(claim.plain, blocks, known)
        figure = figure or particulars.changed_figure(claim.plain, blocks, [*notes, self._asked])
        if figure or not support.in_one_language(claim.plain, blocks):  # names translate
            return figure
        return particulars.lacking_name(claim.plain, known)

    def knows_of(self, name: str) -> bool:
        """Whether a source that was shown has this word, in its text or as its author."""
        sources = (one for one in self._shown_by_note if not one.is_agents)
        return any(one.particulars.has_word(name) for one in sources)

    def was_said(self, words: str) -> bool:
        """Whether the words are from a text that is no note, such as a page."""
        return self._other_wording.find(words) is not None

    def was_owners(self, words: str) -> bool:
        return self._owners_wording.find(words) is not None

    @cached_property
    def _shown_by_note(self) -> dict[Source, list[NoteBlock]]:
        grouped: dict[Source, list[NoteBlock]] = {}
        for one in self.shown:
            grouped.setdefault(one.source, []).extend(one.blocks)
        return grouped

    @cached_property
    def _shown_wording(self) -> Wording:
        return Wording([text for one in self.shown for text in (one.blocks[0].text, _BETWEEN)])

    @cached_property
    def _evidence(self) -> list[Located]:
        return [one for one in self.shown if not one.source.is_agents]

    @cached_property
    def _shown_subjects(self) -> Subjects:
        return Subjects([one.blocks[0].text for one in self._evidence])

    @cached_property
    def _other_wording(self) -> Wording:
        return Wording(_unmarked_lines(self._seen.other_texts))

    @cached_property
    def _owners_wording(self) -> Wording:
        return Wording(self._seen.owners_words())

    @cached_property
    def _particulars(self) -> Particulars:
        shown = (one.blocks[0].text for one in self.shown)
        lines = _unmarked_lines([*shown, *self._seen.other_texts])
        return Particulars("\n".join([*lines, *self._seen.owners_words()]))

    @cached_property
    def _asked(self) -> Particulars:
        return Particulars("\n".join(self._seen.asked))

    def _by_meaning(self, claim: Claim, source: Source) -> NoteBlock | None:
        key = (claim.plain, source)
        if key not in self._meant and len(self._meant) < _MOST_SEARCHES and self._index.by_meaning:
            with suppress(Failure):
                hits = self._index.find(claim.plain, Filters((source.path,)), 4, embed_first=False)
                spans = ((hit.line_start, hit.line_end) for hit in hits if hit.near)
                blocks = (block for span in spans for block in source.between(*span))
                self._meant[key] = next(filter(source.is_original, blocks), None)
        return self._meant.get(key)


def _unmarked_lines(texts: Iterable[str]) -> list[str]:
    """What failed an earlier check bears nothing out by being shown again."""
    return [line for text in texts for line in text.split("\n") if not MARK.search(line)]


def _in_note(source: Source, words: str) -> Located | None:
    blocks = source.quoting(words)
    return Located(source, blocks) if 0 < len(blocks) <= _MOST_SPANNED else None


def _best_of_shown(claim: Claim, source: Source, shown: Sequence[NoteBlock]) -> list[NoteBlock]:
    """Of a note that was shown at length, its own index finds the best as well, and sooner."""
    best = _best(claim, list(filter(source.is_original, shown))) if len(shown) <= 20 else None
    return [best] if best else []


def _best(claim: Claim, blocks: Sequence[NoteBlock]) -> NoteBlock | None:
    return max(blocks, key=lambda block: _shared(claim, block), default=None)


def _shared(claim: Claim, block: NoteBlock) -> int:
    return len(claim.terms & _terms(block.text))


@lru_cache(maxsize=256)
def _terms(text: str) -> set[str]:
    return support.terms_in(without_markup(text))
