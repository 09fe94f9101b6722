"""How far a block bears out a claim that is made in other words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from vaultagent.core.wording import LANGUAGES, Language
from vaultagent.mind.citing.exact_words import NEGATION
from vaultagent.mind.citing.particulars import numbers_in
from vaultagent.search.passages import without_markup
from vaultagent.text import stems
from vaultagent.text.cut import up_to_each_stop
from vaultagent.text.words import folded_words, language_in, stopwords, without_accents

_STEM_LETTERS = 5  # as much as "photosynthesis" and "fotosíntesis" share, once respelled
_RESPELLED = re.compile(r"ph|th|ch|y|^e(?=s[cpt])|ti(?=on)|([a-z])\1")
_SPELLINGS = {"ph": "f", "th": "t", "ch": "c", "y": "i", "e": "", "ti": "ci"}
_COMMONEST = 300  # blocks; a term that is in more tells nothing about which is meant
_CLAUSE_END = re.compile(r"[.!?;:,()—](?!\d)|\b(?:but|pero|sino)\b")


def terms_in(plain: str) -> set[str]:
    """What a text is about, spelled so that names and cognates are the same in both languages."""
    return set(_terms_in_order(plain))


def _terms_in_order(plain: str, language: Language | None = None) -> list[str]:
    words = folded_words(plain)
    telling = [word for word in words if word not in _stopwords() and len(word) > 1]
    return list(map(_respelled, stems.stems(telling, language or language_in(words) or "en")))


def may_contradict(claim: str, block: str) -> bool:
    """Whether a claim that has most of a block's words may yet say something else.

    It does if one of them denies what the other states, if it has a number that the block lacks,
    or if it has put a word of its own in the place of one of the block's.
    """
    own, others = terms_in(claim), terms_in(block)
    if bool(_denied(claim) & others) != bool(_denied(block) & own):
        return True
    if not numbers_in(claim) <= numbers_in(block):
        return True
    replaced = {around for around, term in _neighbours(block) if term not in own}
    added = (around for around, term in _neighbours(claim) if term not in others)
    return in_one_language(claim, block) and not replaced.isdisjoint(added)


def _denied(plain: str) -> set[str]:
    """The terms that stand only after a negation in their clause."""
    language = language_in(folded_words(plain)) or "en"
    stated, denied = set[str](), set[str]()
    for clause in _CLAUSE_END.split(without_accents(plain).casefold().replace("’", "'")):
        before, *after = NEGATION.split(clause)
        stated.update(_terms_in_order(before, language))
        denied.update(_terms_in_order(" ".join(after), language))
    return denied - stated


def _neighbours(plain: str) -> Iterator[tuple[tuple[str, str], str]]:
    """Each term with the two around it. A sentence's edge counts as an empty one."""
    language = language_in(folded_words(plain)) or "en"
    for sentence in up_to_each_stop(plain):
        terms = ["", *_terms_in_order(sentence, language), ""]
        for at in range(1, len(terms) - 1):
            yield (terms[at - 1], terms[at + 1]), terms[at]


class Subjects:
    """Which of some texts share the most terms with a claim."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._having: dict[str, list[int]] = defaultdict(list)
        for at, text in enumerate(texts):
            for term in terms_in(without_markup(text)):
                self._having[term].append(at)

    def best(self, terms: set[str]) -> list[tuple[int, int]]:
        """The two best texts' places, each with the number of terms that it shares."""
        lists = (self._having.get(term, []) for term in terms)
        counts = Counter(at for having in lists if len(having) <= _COMMONEST for at in having)
        return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:2]


def in_one_language(claim: str, block: str) -> bool:
    languages = {language_in(folded_words(text[:2_000])) for text in (claim, block)}
    return len(languages - {None}) < 2


@cache
def _stopwords() -> frozenset[str]:
    return frozenset(word for one in LANGUAGES for word in folded_words(" ".join(stopwords(one))))


@lru_cache(maxsize=32_768)
def _respelled(stem: str) -> str:
    if not stem.isalpha():
        return stem
    return _RESPELLED.sub(lambda found: found[1] or _SPELLINGS[found[0]], stem)[:_STEM_LETTERS]
