"""What matching needs in scripts that join small words to others: Korean, Arabic and Hebrew."""

import re

HANGUL = "\uac00-\ud7a3"

_PARTICLES = re.compile(
    "(?:에서|에게|한테|께서|으로|부터|까지|보다|처럼|마다|이나|이랑|하고|이다|입니다|이에요|예요"
    "|[은는이가을를의에도만와과로랑들]){1,3}"
)
_LONGEST_PARTICLES = 6
# Each group is one small word, such as "and", "in" or "the", in the order in which they are joined.
_ARABIC_PREFIXES = re.compile("([وف])?(?:(لل)|([بكل])?(ال)?)")
_HEBREW_PREFIXES = re.compile("(ו)?(כ(?=ש))?(ש)?([בכלמ])?(ה)?")
_ARTICLES = ("ال", "لل", "ה")


def korean_parts(word: str) -> list[str]:
    """Each pair of syllables before a word's particles, so that a noun is found in a compound too.

    Where the noun may be a single syllable, that is given as well.
    """
    ends = range(max(1, len(word) - _LONGEST_PARTICLES), len(word))
    nouns = [word[:end] for end in ends if _PARTICLES.fullmatch(word, end)]
    stem = next((noun for noun in nouns if len(noun) > 1), word)
    pairs = [stem[at : at + 2] for at in range(max(1, len(stem) - 1))]
    return [*(noun for noun in nouns if len(noun) == 1), *pairs]


def has_prefixes(word: str) -> bool:
    """Whether a word is in the Hebrew or the Arabic script."""
    return "\u05d0" <= word < "\u0700"


def without_prefixes(word: str, shortest: int) -> list[str]:
    """A word, and what is left after each of its prefixes, since any may be a part of the word.

    What is left has at least `shortest` letters, or two after the article.
    """
    prefixes = (_HEBREW_PREFIXES if word < "\u0600" else _ARABIC_PREFIXES).match(word)
    assert prefixes
    readings = [word]
    for number, prefix in enumerate(prefixes.groups(), 1):
        rest = word[prefixes.end(number) :]
        if prefix and len(rest) >= (2 if prefix in _ARTICLES else shortest):
            # The article loses a letter after "for", which may also be all that was joined.
            readings += [rest, f"ل{rest}"] if prefix == "لل" else [rest]
    return readings
