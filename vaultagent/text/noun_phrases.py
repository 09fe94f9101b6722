"""The noun phrases of a sentence that can be told by the small words around them.

Each word is given a letter for its kind, and a phrase is a pattern of those letters:

    D  an article or a possessive    O  "of" or "de"      L  "del"
    P  another preposition           V  a verb such as "is", "has" or "can"
    n  a content word                N  a name            x  a word in no phrase, such as "grew"
    a  an adjective that goes before its noun             j  one that follows it, in Spanish
    c  a word such as "and" or "which"                    .  punctuation
    -  any other word
"""

import re
from collections.abc import Iterator

from vaultagent.core.wording import Language
from vaultagent.text.words import stopwords

_TOKEN = re.compile(r"\w+(?:['’-]\w+)*|[^\w\s]")
_SMALL_WORDS = {
    "en": {
        "D": "the a an my your our their his its",
        "O": "of",
        "P": "in on at for with from about into over under by between through without during",
        "V": "is are was were has have had can will would should could must may does do",
        "c": "and or but which who that because when where if so",
        "a": """new old big small large good bad great best first last next main whole same other
            little long short high low full early late real right wrong only own most second third
            few many several different important certain various entire simple single
            recent common local general major modern similar""",
        "x": """lot bit couple number kind sort type way thing things time end fact case rest part
            example made took gave became began grew held led left won lost met ran saw built
            found known""",
    },
    "es": {
        "D": "el la los las un una unos unas mi mis tu tus nuestro nuestra",
        "O": "de",
        "L": "del",
        "P": "en con por para sobre entre desde hasta sin hacia durante a contra",
        "V": "es son era eran fue fueron está están ha han tiene tienen puede pueden se",
        "c": "y e o pero que porque cuando donde si como",
        "a": """gran grandes buen buena buenos buenas mala nuevo nueva nuevos nuevas primer
            primera primeros primeras segundo segunda tercer tercera último última últimos últimas
            mejor mejores mayor mayores menor antiguo antigua antiguos antiguas pequeño pequeña
            pequeños pequeñas principal principales propio propia mismo misma único única viejo
            vieja largo larga alto alta famoso famosa importante actual""",
        "x": "vez veces través cabo pesar lado mayoría serie tipo caso fin final resto partir "
        "cuatro cinco seis siete ocho nueve diez",
    },
}
_KINDS = {
    language: {word: kind for kind, words in kinds.items() for word in words.split()}
    for language, kinds in _SMALL_WORDS.items()
}
_ENDINGS = {
    "en": {"x": r".{2,}(?<!e)ed|.{3,}ly", "a": r".{3,}(?:ous|ful|less|ical|ional|est|ible)"},
    "es": {
        "x": r".{3,}(?:mente|ando|iendo|aron|ieron|aban?|ó)",
        "j": r".{3,}(?:al|ales|ic[oa]s?|iv[oa]s?|os[oa]s?|ari[oa]s?|bles?|an[oa]s|ense)",
    },
}
_PATTERNS = {
    # In "the starter needs flour" the verb looks like a noun, so a run of nouns must stand before
    # a verb or "of", or else between a preposition and a pause.
    "en": re.compile(
        r"""
          Da?[nN]{1,2}OD?a?(?:N{1,3}|n)(?=[.VPc]|$)
        | Da?[nN]{1,2}(?=V) | Da?n(?=[.Pc]|$) | (?<=P)Da?[nN]{1,2}(?=[.Pc]|$)
        | (?<=[PO])a?[nN]{1,2}(?=[.Vc]|$) | (?<![^.])a?nn(?=V) | D?N{2,4}(?![nNO])
        | (?<=[-nx])Da?nn(?=[.P]|$) | (?<![^.])Dn(?=n[-Dn]) | (?<=P)nn(?=P)
        """,
        re.VERBOSE,
    ),
    "es": re.compile(
        r"""
          Da?[nj]j?(?:OD?|L)a?(?:N{1,3}(?![NO])|[nj]j?(?![OLNnj]))
        | Da?[nj]j?(?![OLN]) | (?<=P)Da?nn(?=[.V]|$) | D?N{2,4}(?![NOL])
        """,
        re.VERBOSE,
    ),
}
_BEFORE_A_PRONOUN = {"se", "me", "te", "nos", "no", "yo"}  # "se la comió" has no article
_POSSESSIVES = {"my", "your", "our", "their", "his", "its"}


def found_in(sentence: str, language: Language) -> Iterator[str]:
    words = _TOKEN.findall(sentence)
    kinds = "".join(_kind(word, at, language) for at, word in enumerate(words))
    for found in _PATTERNS[language].finditer(kinds):
        start, end = found.span()
        if language == "es" and start and words[start - 1].lower() in _BEFORE_A_PRONOUN:
            continue
        first, *rest = words[start:end]
        if kinds[start] == "D" or (start == 0 and kinds[start] != "N"):
            first = "the" if first.lower() in _POSSESSIVES else first.lower()
        yield " ".join([first, *rest])


def _kind(word: str, place: int, language: Language) -> str:
    lower = word.lower().replace("’", "'")
    if not word[0].isalnum():
        return "."
    known = _KINDS[language].get(lower)
    if place and word[0].isupper() and len(word) > 1 and "'" not in lower and known in (None, "a"):
        return "N" if known or lower not in stopwords(language) else "-"
    if known:
        return known
    if lower in stopwords(language) or not word[0].isalpha() or len(word) < 3 or "'" in lower:
        return "-"
    endings = _ENDINGS[language].items()
    return next((kind for kind, ending in endings if re.fullmatch(ending, lower)), "n")
