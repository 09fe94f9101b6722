"""Summaries by a language model: no tools, a fixed shape of answer, long sources in parts."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from vaultagent.brain import tokens
from vaultagent.brain.errors import BrainDeclined, TooLong
from vaultagent.brain.model import Asked, Model, Request, Schema
from vaultagent.brain.prompts import enclosed, prompt
from vaultagent.brain.shapes import ask_for, closed, schema_of
from vaultagent.brain.summary.grounding import grounded
from vaultagent.brain.summary.interface import Gist, Material, Summary
from vaultagent.brain.window import Overflow
from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import Language, Message

PART_BYTES = 100_000
MOST_PARTS = 30
_LINE_CHARACTERS = 2_000
_TITLE_CHARACTERS = 300
_SMALLEST_PART = 300  # tokens
_AROUND_A_PART = 80  # tokens of the task and the tags
_TOKENS_A_CHAPTER = 400  # in a part, so that a small window has room for each chapter's answer
_POINTS, _TAGS, _CHAPTER_POINTS = 8, 5, 3


class _Chapter(BaseModel):
    number: int
    title: str
    points: list[str]


class _Answer(BaseModel):
    summary: Annotated[str, Field(pattern=r"\S")]
    key_points: list[str]
    tags: list[str] = []
    chapters: list[_Chapter] = []


@dataclass(frozen=True)
class _Line:
    chapter: int | None
    text: str


@dataclass(frozen=True)
class _Size:
    """The most that a part may have. `tokens` is 0 until the model has found one too long."""

    tokens: int = 0

    def holds(self, used: int, chapters: int) -> bool:
        if not self.tokens:
            return used <= PART_BYTES
        return used <= self.tokens and chapters <= max(1, self.tokens // _TOKENS_A_CHAPTER)

    def of(self, text: str) -> int:
        return tokens.in_text(text) + 1 if self.tokens else len(text.encode())

    @property
    def line(self) -> int:
        """The longest line in characters, of which one may be nearly two tokens."""
        return min(_LINE_CHARACTERS, self.tokens // 2 or _LINE_CHARACTERS)


@dataclass
class ModelSummaryWriter:
    _model: Model
    _answers: Path  # where answers are kept, so a crash or a failed later part never pays twice
    _seconds: Callable[[], float] = lambda: Request.seconds  # the longest silence to wait through

    def summarize(self, material: Material, language: Language, report: Report) -> Summary:
        size = _Size()
        if sum(size.of(line.text) for line in _lines(material, size)) > PART_BYTES * MOST_PARTS:
            raise BrainDeclined(Message("brain.too_long"))
        material = replace(material, title=material.title[:_TITLE_CHARACTERS])
        while True:
            try:
                answer = self._in_parts(material, size, language, report)
                break
            except TooLong as error:
                size = _smaller(size, error, material, language)
        chapters: dict[int, Gist] = {}
        for number in range(len(material.parts)):
            if pieces := [one for one in answer.chapters if one.number == number + 1]:
                chapters[number] = _gist(pieces)
        points, tags = tuple(answer.key_points[:_POINTS]), tuple(answer.tags[:_TAGS])
        summary = Summary(self._model.name, answer.summary, points, tags, chapters)
        summary = grounded(summary, material)
        if not summary.text:
            raise BrainDeclined(Message("brain.ungrounded"))
        return summary

    def _in_parts(
        self, material: Material, size: _Size, language: Language, report: Report
    ) -> _Answer:
        parts, answers = _grouped(material, size), []
        for number, part in enumerate(parts):
            report(Progress("summarising", number / len(parts)))
            task = "whole" if len(parts) == 1 else "part"
            answers.append(self._ask(task, material, _text(part, material), language))
        chapters = [chapter for one in answers for chapter in one.chapters]
        unchaptered = replace(material, chaptered=False)
        while len(answers) > 1:  # summaries that do not fit in one call are merged in rounds
            groups, answers = _to_merge(answers, size), []
            for notes in groups:
                report(Progress("summarising", 1))
                answers.append(self._ask("merge", unchaptered, "\n\n".join(notes), language))
        return answers[0].model_copy(update={"chapters": chapters})

    def _ask(self, task: str, material: Material, text: str, language: Language) -> _Answer:
        system = _system(material, language)
        source = enclosed("source", f"{material.title}\n\n{text}")
        asked = f"{source}\n\n{prompt(task, language)}"
        kept = self._answers / f"{digest(self._model.name, system, asked)}.json"
        if earlier := load_json(kept):
            return _Answer.model_validate(earlier)
        schema, seconds = _schema(material.chaptered), self._seconds()
        request = Request(system, (Asked(asked),), schema=schema, effort="low", seconds=seconds)
        answer = ask_for(self._model, request, _Answer)
        with suppress(OSError):  # it is paid for, so a full disk must not lose it
            save_json(kept, answer.model_dump())
        return answer


def _system(material: Material, language: Language) -> str:
    chapters = f"\n{prompt('chapters', language)}" if material.chaptered else ""
    return prompt("system", language) + chapters


def _smaller(size: _Size, error: TooLong, material: Material, language: Language) -> _Size:
    """What the model's window has room for, or half as much as before if that is not known."""
    around = tokens.in_text(_system(material, language) + material.title) + _AROUND_A_PART
    if isinstance(error, Overflow):
        room = error.room - around
        most = room if not size.tokens or room < size.tokens else size.tokens * 3 // 4
    else:
        most = max(tokens.in_text(_text(part, material)) for part in _grouped(material, size))
        most = min(most, size.tokens or most) // 2
    if most < _SMALLEST_PART:
        raise error
    return _Size(most)


def _lines(material: Material, size: _Size) -> Iterator[_Line]:
    for number, part in enumerate(material.parts):
        for paragraph in (*(f"[on screen] {text}" for text in part.shown), *part.paragraphs):
            paragraph = paragraph.encode(errors="replace").decode()
            for at in range(0, len(paragraph), size.line):
                chapter = number if material.chaptered else None
                yield _Line(chapter, paragraph[at : at + size.line])


def _grouped(material: Material, size: _Size) -> list[list[_Line]]:
    parts: list[list[_Line]] = [[]]
    used, chapters = 0, set[int | None]()
    for line in _lines(material, size):
        length = size.of(line.text)
        chapters.add(line.chapter)
        if parts[-1] and not size.holds(used + length, len(chapters)):
            parts.append([])
            used, chapters = 0, {line.chapter}
        parts[-1].append(line)
        used += length
    return parts


def _to_merge(answers: Sequence[_Answer], size: _Size) -> list[list[str]]:
    """Each summary is held to half of a part, so that every round leaves fewer."""
    groups: list[list[str]] = [[]]
    used = 0
    for answer in answers:
        notes = "\n- ".join([answer.summary, *answer.key_points])
        while not size.holds(2 * size.of(notes), 1):
            notes = notes[: len(notes) * 9 // 10]
        if not size.holds(used := used + size.of(notes), 1):
            groups.append([])
            used = size.of(notes)
        groups[-1].append(notes)
    return groups


def _gist(pieces: Sequence[_Chapter]) -> Gist:
    """A chapter that ran over several parts takes its points from all along them."""
    spread = pieces[:: math.ceil(len(pieces) / _CHAPTER_POINTS)]
    points = chain.from_iterable(zip_longest(*(piece.points for piece in spread)))
    return Gist(pieces[0].title, tuple(dict.fromkeys(filter(None, points)))[:_CHAPTER_POINTS])


def _text(lines: Sequence[_Line], material: Material) -> str:
    texts = []
    current = None
    for line in lines:
        if line.chapter is not None and line.chapter != current:
            current = line.chapter
            texts.append(f"## {current + 1}. {material.parts[current].title}".strip())
        texts.append(line.text)
    return "\n\n".join(texts)


def _schema(chaptered: bool) -> Schema:
    fields = schema_of(_Answer)["properties"].items()
    return closed(**{name: one for name, one in fields if chaptered or name != "chapters"})
