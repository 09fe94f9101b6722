"""Whether a paragraph bears on a query at all, whatever its place among the hits. No I/O.

The limits were set so that about one answer in fifty is taken for far (docs/benchmarks.md).
"""

import math
from collections.abc import Sequence

from vaultagent.search.finding.paragraphs import FoundParagraph
from vaultagent.search.finding.ranking import Signals
from vaultagent.text.words import folded_words

_USUAL_LIKENESS = 0.4  # of a hit, for when there is no embedder to tell
_STANDS_OUT, _BARELY = 0.3, 0.2  # likeness above chance
_LEAST_WORDS = 4  # of a passage that is near by meaning alone
_OUTCLASSED = 9  # below the best source's score


def mark(found: Sequence[FoundParagraph], signals: Signals) -> None:
    best = max((one.score for one in found if not one.passage.record), default=0)
    for one in found:
        is_rival = one.passage.record or one.score > best - _OUTCLASSED
        one.near = _is_asked_for(one, signals) or (is_rival and _is_near(one, signals))
    # A reply in a chat may be the answer by its place alone, with no word of the question.
    least = min((one.score for one in found if one.near), default=math.inf)
    for one in found:
        one.near = one.near or (bool(one.passage.speaker) and one.score > least)


def without_noise(found: Sequence[FoundParagraph], signals: Signals) -> list[FoundParagraph]:
    """Those that have at least a word of the query, or more likeness than chance gives."""
    alike = (n for n, likeness in signals.likeness.items() if likeness > signals.chance + _BARELY)
    possible = {*signals.words, *alike}
    return [one for one in found if one.passage.id in possible]


def _is_asked_for(one: FoundParagraph, signals: Signals) -> bool:
    number, first = one.passage.id, signals.named.get(one.passage.note)
    is_named = first is not None and (one.passage.role == "prose" or number == first)
    return is_named or number in signals.quoted or number in signals.dated


def _is_near(one: FoundParagraph, signals: Signals) -> bool:
    stems = set(one.stems.split())
    share = sum(share for forms, share in signals.shares.items() if stems.intersection(forms))
    likeness = signals.likeness.get(one.passage.id, 0) if signals.likeness else _USUAL_LIKENESS
    if one.passage.in_long_note and len(folded_words(one.words)) < _LEAST_WORDS:
        return share > 0.9
    # A reranker makes little of a one-line note, which in a small vault still stands out.
    if share > 0.9 or (signals.likeness and likeness > signals.chance + _STANDS_OUT):
        return True
    if one.odds is not None:
        return one.odds > 0 or 5 * share + 12 * likeness + one.odds > 2.5
    if signals.likeness:
        return share > 0.6 or 0.4 * share + likeness > 0.45
    return share > 0.4
