"""The lines of Agent/Memory/Episodes. One that the owner types needs no time, tag or id."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from vaultagent.core.cache import digest
from vaultagent.core.wording import LANGUAGES, Language, say
from vaultagent.psyche import affect
from vaultagent.psyche.affect import Pad
from vaultagent.text.dates import day_in
from vaultagent.vault.markup import markdown
from vaultagent.vault.note import EPISODE_TAG, Note

_LINE = re.compile(
    r"\s*+(?:[-*+] ++(?:\[.\] )?)?(?:(?P<time>\d\d:\d\d) )?(?P<words>.*?)"
    rf"(?P<tag>{EPISODE_TAG.pattern})?(?: \^(?P<id>[\w-]+))?(?:(?<!\s)\s++)?"
)
_NUMBER = r"-?\d+(?:\.\d+)?"
_TAG = re.compile(
    rf"\(({_NUMBER}) ({_NUMBER}) ({_NUMBER})\), salience ({_NUMBER})"
    r"(?:, recalled (\d+)× (\d{4}-\d\d-\d\d))? #(\w+)"
)
_ORIGIN = re.compile(r" \*\(([^()]*)\)\*$")
_TYPED_SALIENCE = 0.7


@dataclass(frozen=True)
class EpisodeTag:
    feeling: Pad
    salience: float
    seal: str  # a checksum of the words, which shows whether the owner has corrected them
    recalls: int = 0
    recalled: date | None = None

    def written(self, language: Language) -> str:
        word = say(f"mood.{affect.word_for(self.feeling)}", language)
        figures = " ".join(f"{round(value, 2) + 0.0:g}" for value in self.feeling)
        since = f", recalled {self.recalls}× {self.recalled}" if self.recalled else ""
        return f" %%{word} ({figures}), salience {round(self.salience, 2):g}{since} #{self.seal}%%"


@dataclass(frozen=True)
class Episode:
    path: str
    number: int  # of its line in the file, from 1
    line: str
    day: date | None
    time: str
    words: str  # with its origin, as Markdown
    tag: EpisodeTag | None
    id: str

    @property
    def text(self) -> str:
        return _ORIGIN.sub("", self.words)

    @property
    def is_first_hand(self) -> bool:
        """Not outside text, and not what the agent told itself while alone."""
        return not self.id.startswith(("x-", "f-", "w-"))

    @property
    def is_owners(self) -> bool:
        """Whether the owner typed, dictated or corrected the episode. One with no tag was typed."""
        dictated = any(self.words.endswith(f"*({say('origin.owner', one)})*") for one in LANGUAGES)
        return dictated or self.tag is None or self.tag.seal != checksum(self.words)

    @property
    def salience(self) -> float:
        return self.tag.salience if self.tag else _TYPED_SALIENCE

    @property
    def link(self) -> str:
        if not markdown.can_link(self.path):
            return ""
        return markdown.wikilink(self.path, self.id and f"^{self.id}", str(self.day or ""))

    def retagged(self, tag: EpisodeTag, language: Language) -> str:
        parts = _LINE.fullmatch(self.line[:6000])
        if not parts or not parts["tag"]:
            return self.line
        start, end = parts.span("tag")
        return self.line[:start] + tag.written(language) + self.line[end:]


def checksum(words: str) -> str:
    return digest(words)[:4]


class _Lines:
    """The body of a note. A line is parsed when it is first asked for."""

    def __init__(self, note: Note) -> None:
        first = note.text[: len(note.text) - len(note.body)].count("\n") + 1
        self._lines = dict(enumerate(note.body.split("\n"), first))
        self._path, self._day, self._is_outside = note.path, day_in(note.path), note.is_outside
        self._parsed: dict[int, Episode | None] = {}

    def every(self) -> tuple[Episode, ...]:
        return self.at(self._lines)

    def at(self, numbers: Iterable[int]) -> tuple[Episode, ...]:
        return tuple(filter(None, map(self._episode, numbers)))

    def _episode(self, number: int) -> Episode | None:
        if number not in self._parsed:
            self._parsed[number] = self._parse(number, self._lines.get(number, ""))
        return self._parsed[number]

    def _parse(self, number: int, line: str) -> Episode | None:
        parts = _LINE.fullmatch(line[:6000])
        if not parts or not re.search(r"\w", parts["words"]) or re.match(r"#+ |%%|```", line):
            return None
        time, words, mark = parts["time"] or "", parts["words"], parts["id"] or ""
        mark = f"x-{mark}" if self._is_outside else mark
        return Episode(self._path, number, line, self._day, time, words, _tag(parts["tag"]), mark)


_lines_of = lru_cache(maxsize=64)(_Lines)


def of(note: Note) -> tuple[Episode, ...]:
    """A note's episodes: each line of its body, but for headings and comments."""
    return _lines_of(note).every()


def between(note: Note, first: int, last: int) -> tuple[Episode, ...]:
    """The episodes on these lines of the file, both included. No other line is parsed."""
    return _lines_of(note).at(range(first, last + 1))


def names_of(one: Episode) -> list[str]:
    """An episode's names, the usual one first. A typed line has no id, and may get one later."""
    return [*filter(None, [one.id]), f"t-{digest(one.time, one.words)[:10]}"]


def made_from(causes: Iterable[Episode]) -> str:
    """The comment by which a line that a sleep writes names the episodes it was made from."""
    cited = " ".join(dict.fromkeys(names_of(one)[0] for one in causes))
    return f" %%from {cited}%%" if cited else ""


def _tag(written: str | None) -> EpisodeTag | None:
    if not (found := _TAG.search(written or "")):
        return None
    feeling = Pad(*map(float, found.group(1, 2, 3))).bounded()
    salience = max(0, min(1, float(found[4])))
    return EpisodeTag(feeling, salience, found[7], int(found[5] or 0), day_in(found[6] or ""))
