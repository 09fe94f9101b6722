"""Words as the keyword index knows them: without case or accents, and cut to their stems."""

import re
import threading
from collections.abc import Sequence
from functools import cache, lru_cache

import Stemmer

from vaultagent.core.wording import LANGUAGES, Language
from vaultagent.text.scripts import has_prefixes, without_prefixes
from vaultagent.text.words import folded_words, function_words, language_in, stopwords

_ALGORITHMS: dict[Language, str] = {"en": "english", "es": "spanish"}
_MOST_QUERY_WORDS = 32
_stemming = threading.Lock()  # a stemmer keeps state while it works

Forms = tuple[str, ...]  # one word's stem in each language, or without each of its prefixes


def stems(found: Sequence[str], language: Language | None) -> list[str]:
    """Words of no known language are stemmed both ways.

    A Hebrew or Arabic word also stands without its prefixes, after all the others.
    """
    own = _each_stem(found, language or "en")
    if not language:
        spanish = zip(_each_stem(found, "es"), own, strict=True)
        own += [one for one, english in spanish if one != english]
    if "".join(found).isascii():
        return own
    joined = filter(has_prefixes, found)
    return own + [rest for word in joined for rest in without_prefixes(word, shortest=2)[1:]]


def forms(word: str) -> Forms:
    if has_prefixes(word):
        return tuple(without_prefixes(word, shortest=3))
    return tuple(dict.fromkeys(_stem(word, language) for language in LANGUAGES))


def wanted(query: str) -> list[Forms]:
    """What to look for. Words such as "the" count only in a query that has no others."""
    found = folded_words(query)
    language = language_in(found)
    telling = [word for word in found if not language or word not in function_words(language)]
    return list(dict.fromkeys(map(forms, telling or found)))[:_MOST_QUERY_WORDS]


def phrases(query: str) -> list[Forms]:
    """Whatever stands in quotation marks, each as it would be indexed in each language."""
    quoted = (folded_words(text) for text in re.findall(r'["“«]([^"“”«»]+)["”»]', query)[:3])
    return [
        tuple(dict.fromkeys(" ".join(_each_stem(found, one)) for one in LANGUAGES))
        for found in quoted
        if 0 < len(found) <= _MOST_QUERY_WORDS
    ]


@cache
def empty_stems() -> frozenset[str]:
    """Stems that say nothing about a subject, in either language."""
    listed = {language: folded_words(" ".join(stopwords(language))) for language in LANGUAGES}
    return frozenset(stem for one, found in listed.items() for stem in stems(found, one))


def _each_stem(found: Sequence[str], language: Language) -> list[str]:
    return [_stem(word, language) for word in found]


@lru_cache(maxsize=8192)
def _stem(word: str, language: Language) -> str:
    with _stemming:
        return str(_stemmer(language).stemWord(word))


@cache
def _stemmer(language: Language) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(_ALGORITHMS[language], 0)
