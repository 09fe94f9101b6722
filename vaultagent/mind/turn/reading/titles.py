"""Which notes a text names by their titles, as people type them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from vaultagent.core.wording import LANGUAGES
from vaultagent.text.words import folded_words, function_words, stopwords

Words = tuple[str, ...]

_WORD = re.compile(r"[^\W_]+(?:['’](?:s|t|d|m|ll|re|ve)\b)?")
_SUBTITLE = re.compile(r"[:?!.] | [-–—|·] | \(|—")
_OPENS, _CLOSES = "\"“«‘'*_", "\"”»’'*_"
_ENDS_A_SENTENCE = re.compile(r"[.!?¿¡\n]")
_ARTICLES = frozenset(("the", "a", "an", "el", "la", "los", "las", "un", "una"))
# With one of these beside it, even a common word is a title: "the note Home", "my books note".
_KINDS = frozenset(
    folded_words(
        """note notes article articles essay paper papers post page source sources video draft pdf
        talk nota notas artículo artículos ensayo página fuente fuentes vídeo borrador charla"""
    )
)
_JOINTS = frozenset(
    folded_words("called titled named on about llamada llamado titulada titulado de del sobre")
)
_POINTERS = frozenset(
    folded_words("the my that this those these our your el la los las mi mis ese esa este esta tu")
)
_TELLING_IN_A_TITLE, _TELLING_IN_A_START = 2, 3  # words, with which no other sign is needed


@dataclass(frozen=True)
class _Match:
    start: int  # in words
    end: int
    is_whole: bool
    path: str


class _Typed:
    """A text's words, with what stands around each."""

    def __init__(self, text: str) -> None:
        self._text = unicodedata.normalize("NFC", text)
        found = [(one, word) for one in _WORD.finditer(self._text) for word in folded_words(one[0])]
        self._spans = [one for one, _ in found]
        self.words = [word for _, word in found]
        self.places: dict[Words, list[int]] = defaultdict(list)  # of each word, and of each pair
        for at, word in enumerate(self.words):
            self.places[word,].append(at)
        for at, pair in enumerate(pairwise(self.words)):
            self.places[pair].append(at)

    def agreeing(self, start: int, title: Words) -> int:
        """How many of a title's first words stand here."""
        pairs = zip(self.words[start : start + len(title)], title, strict=False)
        differing = (count for count, (typed, word) in enumerate(pairs) if typed != word)
        return next(differing, min(len(title), len(self.words) - start))

    def is_quoted(self, start: int, end: int) -> bool:
        before, after = self._gap(start).rstrip("¿¡"), self._gap(end).lstrip(".,?!…")
        return bool(before and after) and before[-1] in _OPENS and after[0] in _CLOSES

    def is_called_a_note(self, start: int, end: int) -> bool:
        """As in "my note on X" or "the X article". In "write a note on X" there is none yet."""
        before = self.words[max(0, start - 4) : start]
        following = self.words[end] if end < len(self.words) and self._is_joined(end) else ""
        if following in _KINDS and not _POINTERS.isdisjoint([*before[-1:], self.words[start]]):
            return True
        while before and before[-1] in _JOINTS | _ARTICLES:
            before.pop()
        return len(before) > 1 and before[-1] in _KINDS and before[-2] in _POINTERS

    def is_a_name(self, start: int, end: int) -> bool:
        """It has capitals that its place does not explain, and is no part of a longer name."""
        inner = [at for at in range(start, end) if not self._starts_a_sentence(at)]
        telling = [at for at in inner if self.words[at] not in _common()]
        if not telling or not all(self._spans[at][0][0].isupper() for at in telling):
            return False
        beside = [start - 1] if start and self._is_joined(start) else []
        beside += [end] if end < len(self.words) and self._is_joined(end) else []
        return not any(self._is_capitalised(at) for at in beside)

    def _is_capitalised(self, at: int) -> bool:
        word = self._spans[at][0]
        return word[0].isupper() and len(word) > 1 and not self._starts_a_sentence(at)

    def _starts_a_sentence(self, at: int) -> bool:
        return at == 0 or bool(_ENDS_A_SENTENCE.search(self._gap(at)))

    def _is_joined(self, at: int) -> bool:
        return self._gap(at) in (" ", "-")

    def _gap(self, at: int) -> str:
        """What stands between a word and the one before it."""
        start = self._spans[at - 1].end() if at else 0
        end = self._spans[at].start() if at < len(self._spans) else len(self._text)
        return self._text[start:end]


def named_in(text: str, titles: Iterable[tuple[str, str]]) -> list[list[str]]:
    """For each title that a text names, in order, the paths that it may mean, the likeliest first.

    `titles` are pairs of a path and one of its titles. Of two that overlap, the longer is meant.
    """
    typed = _Typed(text)
    matches = [one for path, title in titles for one in _matches(typed, path, title)]
    matches.sort(key=lambda one: (one.start - one.end, not one.is_whole))
    meant: dict[tuple[int, int], list[str]] = {}
    taken: set[int] = set()
    for one in matches:
        if (one.start, one.end) in meant or taken.isdisjoint(range(one.start, one.end)):
            meant.setdefault((one.start, one.end), []).append(one.path)
            taken.update(range(one.start, one.end))
    return [paths for _, paths in sorted(meant.items())]


def _matches(typed: _Typed, path: str, title: str) -> Iterator[_Match]:
    for words, main in _forms(title):
        for start in typed.places.get(words[: min(main, 2)], ()):
            count = typed.agreeing(start, words)
            while main < count < len(words) and words[count - 1] in _common():
                count -= 1
            end, is_whole = start + count, count in (main, len(words))
            telling = sum(word not in _common() for word in words[:count])
            if is_whole:
                signs = [typed.is_quoted, typed.is_a_name]
                if not _joining().issuperset(words[:count]):  # "the article about" is not "About"
                    signs.append(typed.is_called_a_note)
                is_named = telling >= _TELLING_IN_A_TITLE or any(one(start, end) for one in signs)
            else:
                is_marked = telling > 0 and count > 1 and typed.is_quoted(start, end)
                is_marked |= telling > 1 and typed.is_called_a_note(start, end)
                is_named = telling >= _TELLING_IN_A_START or is_marked
            if is_named:
                yield _Match(start, end, count == len(words), path)


@lru_cache(maxsize=50_000)
def _forms(title: str) -> tuple[tuple[Words, int], ...]:
    """A title's words and how many come before any subtitle, with and without its article."""
    words = tuple(folded_words(title[:300]))
    main = len(folded_words(_SUBTITLE.split(title[:300])[0])) or len(words)
    if not any(word.isalpha() for word in words) and len(words) < 3:  # a bare number
        return ()
    if words[0] in _ARTICLES and main > 2:
        return (words, main), (words[1:], main - 1)
    return ((words, main),)


@cache
def _joining() -> frozenset[str]:
    return _JOINTS.union(*map(function_words, LANGUAGES))


@cache
def _common() -> frozenset[str]:
    return frozenset(folded_words(" ".join(word for one in LANGUAGES for word in stopwords(one))))
