"""The last word on the order of hits, which no single hit's score can have. No I/O."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from vaultagent.core.in_turns import in_turns
from vaultagent.core.source_kinds import SOURCE_KINDS
from vaultagent.core.wording import phrasings
from vaultagent.search.finding.paragraphs import FoundParagraph
from vaultagent.search.passages import without_markup
from vaultagent.text.words import folded_words

_SAME_SOURCE = (0, 0.5, 1.3, 2.2, 3)  # what a paragraph loses, by how many its note has given
_NAMED_BEST = 3
_RECORDS_APART = 5  # places, of which the agent's records get one
_QUOTATION_WORDS = 7
_UNDISTURBED = 5  # near hits that keep their places before any that was followed
_MOST_FOLLOWED = 4


def lift_named(found: Sequence[FoundParagraph], named: Collection[int]) -> list[FoundParagraph]:
    """Raise the best paragraph of each note that the query names, and return those."""
    rising = sorted(found, key=lambda one: one.score)
    best = {one.passage.note: one for one in rising if one.passage.note in named}
    for one in best.values():
        one.score += _NAMED_BEST
    return list(best.values())


def arranged(found: Sequence[FoundParagraph], about_talk: bool) -> list[FoundParagraph]:
    """What is near comes first, spread over its sources. Of the rest, prose comes first."""
    found = _without_repeats(found)
    near = _spread([one for one in found if one.near])
    far = sorted(_spread([one for one in found if not one.near]), key=_is_no_evidence)
    order = near + far if about_talk else _records_apart(near + far)
    return _quotations_after_sources(order, keep=about_talk)


def _without_repeats(found: Sequence[FoundParagraph]) -> list[FoundParagraph]:
    """A summary that only repeats a sentence leaves its place to that sentence's paragraph."""
    made = _summary_headings()
    kept = []
    for one in found:
        is_summary = one.kind in SOURCE_KINDS and one.heading in made
        others = (other for other in found if is_summary and other.path == one.path)
        whole = (other for other in others if other.heading not in made)
        if source := next((o for o in whole if one.words in without_markup(o.text)), None):
            source.score, source.near = max(source.score, one.score), source.near or one.near
        else:
            kept.append(one)
    return kept


@cache
def _summary_headings() -> set[str]:
    return {*phrasings("heading.summary"), *phrasings("heading.key_points")}


def with_followed(
    order: Sequence[FoundParagraph], followed: Sequence[Sequence[FoundParagraph]]
) -> list[FoundParagraph]:
    """Put what the best hits name behind those hits, taking from each in turn."""
    first = [one for one in order[:_UNDISTURBED] if one.near]
    notes = {one.passage.note for one in first}
    added: list[FoundParagraph] = []
    for one in in_turns(*followed):
        if one.passage.note not in notes and len(added) < _MOST_FOLLOWED:
            notes.add(one.passage.note)
            added.append(one)
    places = {(one.passage.note, one.passage.unit) for one in first + added}
    return first + added + [o for o in order if (o.passage.note, o.passage.unit) not in places]


def _is_no_evidence(one: FoundParagraph) -> bool:
    return one.passage.record or one.passage.role != "prose"


def _spread(found: Sequence[FoundParagraph]) -> list[FoundParagraph]:
    """The turns of a chat are not spread, since one day's talk may be all of an answer."""
    given: Counter[int] = Counter()
    scored = []
    for one in sorted(found, key=lambda one: -one.score):
        loss = _SAME_SOURCE[min(given[one.passage.note], len(_SAME_SOURCE) - 1)]
        scored.append((one.score - loss, one))
        given[one.passage.note] += not one.passage.speaker
    return [one for _, one in sorted(scored, key=lambda pair: -pair[0])]


def _records_apart(order: Sequence[FoundParagraph]) -> list[FoundParagraph]:
    """While sources that are near remain, a record waits for them.

    One that was made from sources waits for them all. Any other may be all that is known of a
    matter, such as a dictated memory, so it waits only if another record has just had a place.
    """
    left = sum(one.near and not _is_no_evidence(one) for one in order)
    placed: list[FoundParagraph] = []
    waiting: list[FoundParagraph] = []
    for one in order:
        is_crowded = any(other.passage.record for other in placed[1 - _RECORDS_APART :])
        if one.passage.record and left and (one.passage.outside or is_crowded):
            waiting.append(one)
            continue
        placed.append(one)
        left -= one.near and not _is_no_evidence(one)
        if not left:
            placed, waiting = placed + waiting, []
    return placed


def _quotations_after_sources(order: Sequence[FoundParagraph], keep: bool) -> list[FoundParagraph]:
    """A record that quotes a passage goes right behind it, or unless it is to be kept, last."""
    if not any(one.passage.record for one in order):
        return list(order)
    sources = [(at, one) for at, one in enumerate(order) if not one.passage.record]
    places = {run: at for at, one in reversed(sources) for run in _runs(one.text)}

    def place(at: int) -> float:
        runs = _runs(order[at].text) if order[at].passage.record else ()
        quoted = [places[run] for run in runs if run in places]
        if not quoted:
            return at
        return max(at, min(quoted) + 0.5) if keep else len(order) + at

    return [order[at] for at in sorted(range(len(order)), key=place)]


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    words = folded_words(text)
    return zip(*(words[at:] for at in range(_QUOTATION_WORDS)), strict=False)
