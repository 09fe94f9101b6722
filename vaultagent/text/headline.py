"""A title for a stretch of speech or prose, in its own words, in English and Spanish.

A title is a piece that is grammatical where it stands: a short clause from its start to a pause,
or a noun phrase. Nothing here knows parts of speech, so a phrase counts only where the small words
on both sides of it show what it is.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from vaultagent.core.wording import Language
from vaultagent.text import boilerplate, noun_phrases, standalone, terms
from vaultagent.text.sentences import sentences

_MOST_SENTENCES = 600
_CLAUSE_WORDS = range(4, 9)
_LONGEST = 60
_CLAUSE_LIFT = 1.15
_PAIR_LIFT = 0.75  # two things that were not said together may have little in common
_AND = {"en": "and", "es": "y"}
_FILLER = re.compile(
    r"(?:(?:so|now|okay|ok|well|and|but|then|first|next|finally|today|bueno|entonces|ahora|y|pero"
    r"|luego|primero|hoy),? )*(?:you (?:can|should|must|need to|have to) (?!be |not |see ))?",
    re.IGNORECASE,
)
_PAUSE = re.compile(r", (?:and|but|so|y|pero) |; | because | porque | and (?=they |it |you |we )")
# "Compost is dark and smells of earth" is whole before its "and".
_WHOLE_BEFORE_AND = re.compile(
    r"(?!.*\b(?:both|between|entre|tanto)\b)(.+? (?:is|are|has|es|son|tiene) .+?) (?:and|y) "
)
# A clause with one of these is about the speakers, or is waiting for another clause.
_UNFIT = re.compile(
    r"\b(?:i|we|you|me|us|my|our|he|she|they|them|it|this|that|these|those|there|here|if|when|while"
    r"|although|what|thanks?|hello|welcome|yo|nos|te|esto|eso|aquí|si|cuando|aunque|mientras|que"
    r"|gracias|hola|bienvenid\w+|vamos|voy)\b|[^\w\s'’-]"
    r"|\b(?:table|figure|tabla|figura)$",
    re.IGNORECASE,
)


def headline(
    paragraphs: Sequence[str],
    weights: Mapping[str, float],
    language: Language,
    taken: Collection[str] = (),
) -> str:
    """`weights` says how telling each term is. `taken` has titles in use, in lower case."""
    said = [one for paragraph in paragraphs for one in sentences(paragraph)]
    said = said[:: max(1, math.ceil(len(said) / _MOST_SENTENCES))]
    said = [one for one in said if not boilerplate.may_be_notice(one)]
    phrases = Counter(one for text in said for one in noun_phrases.found_in(text, language))

    def weight(text: str) -> float:
        found = sorted(weights.get(term, 0) for term in {*terms.terms(text, language)})[::-1]
        return sum(one / rank for rank, one in enumerate(found, 1))

    worth = {phrase: weight(phrase) * (1 + math.log(n) / 4) for phrase, n in phrases.items()}
    ranked = sorted(worth, key=lambda phrase: -worth[phrase])
    if pair := _pair(ranked, language):
        worth[pair] = weight(pair) * _PAIR_LIFT
    worth |= {clause: weight(clause) * _CLAUSE_LIFT for clause in _clauses(said, language)}
    free = [one for one in worth if one.lower() not in taken and len(one) <= _LONGEST]
    title = max(free, key=lambda one: worth[one], default="")
    return title[:1].upper() + title[1:]


def _clauses(said: Sequence[str], language: Language) -> Iterator[str]:
    for sentence in said:
        if standalone.is_statement(sentence, language):
            opening = _FILLER.sub("", sentence.rstrip(".!"), count=1).lstrip("¡")
            clause = _PAUSE.split(opening)[0]
            if len(clause.split()) > _CLAUSE_WORDS[-1] and (
                whole := _WHOLE_BEFORE_AND.match(clause)
            ):
                clause = whole[1]
            fits = len(clause.split()) in _CLAUSE_WORDS and not _UNFIT.search(clause)
            if fits and not standalone.leans(clause, language):
                yield clause


def _pair(ranked: Sequence[str], language: Language) -> str:
    """The two best of the short phrases, as in "The roots and the worms"."""
    short = [one for one in ranked if len(terms.terms(one, language)) == 1]
    others = [
        one for one in short[1:] if terms.terms(one, language) != terms.terms(short[0], language)
    ]
    if not others:
        return ""
    sounds_i = language == "es" and re.match(r"h?i(?![aeou])", others[0], re.IGNORECASE)
    return f"{short[0]} {'e' if sounds_i else _AND[language]} {others[0]}"
