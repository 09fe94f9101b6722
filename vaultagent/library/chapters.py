"""The "Chapters" section of a recording's note, which its canvas is drawn from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vaultagent.brain.interface import Gist, Part
from vaultagent.core.wording import Language, say
from vaultagent.library import topics, transcript
from vaultagent.library.transcript import Paragraph
from vaultagent.sources.document import Document, Marker
from vaultagent.vault import markdown
from vaultagent.vault.inert import inert_line

_HEADING = re.compile(rf"^### {transcript.TIME} ?(?P<title>.*)$", re.MULTILINE)
_MOST_MARKERS = 100


@dataclass(frozen=True)
class Chapter:
    """Its title and points are inert Markdown."""

    start: int
    title: str = ""
    points: tuple[str, ...] = ()


def own_chapters(document: Document) -> list[Chapter]:
    """The chapters that the source itself names, if they make sense."""
    usable: dict[int, Marker] = {}
    for marker in sorted(document.markers, key=lambda marker: marker.start):
        if 0 <= marker.start < document.seconds:
            usable.setdefault(int(marker.start), marker)
    if not 2 <= len(usable) <= _MOST_MARKERS:
        return []
    found = [Chapter(start, inert_line(marker.title[:200])) for start, marker in usable.items()]
    return [replace(found[0], start=0), *found[1:]]


def found_chapters(document: Document) -> list[Chapter]:
    if not document.cues:
        return []
    starts = topics.chapter_starts(document.cues, document.seconds)
    return [Chapter(start) for start in sorted({int(start) for start in starts})]


def spoken_in(
    chapters: Sequence[Chapter], at: int, paragraphs: Sequence[Paragraph]
) -> list[Paragraph]:
    end = chapters[at + 1].start if at + 1 < len(chapters) else float("inf")
    return [paragraph for paragraph in paragraphs if chapters[at].start <= paragraph.start < end]


def parts_of(chapters: Sequence[Chapter], paragraphs: Sequence[Paragraph]) -> tuple[Part, ...]:
    return tuple(
        Part(
            tuple(paragraph.text for paragraph in spoken_in(chapters, at, paragraphs)),
            " ".join(markdown.prose(chapter.title)),
        )
        for at, chapter in enumerate(chapters)
    )


def described(
    chapters: Sequence[Chapter], gists: dict[int, Gist], language: Language
) -> list[Chapter]:
    """A title that the chapter already has is kept."""
    result = []
    for at, chapter in enumerate(chapters):
        gist = gists.get(at, Gist("", ()))
        title = chapter.title or inert_line(gist.title[:120])
        points = tuple(filter(None, map(inert_line, gist.points)))
        numbered = say("note.part", language, number=at + 1)
        result.append(replace(chapter, title=title or numbered, points=points))
    return result


def write(chapters: Sequence[Chapter], source: str) -> str:
    blocks = []
    for chapter in chapters:
        blocks.append(f"### {transcript.time_link(chapter.start, source)} {chapter.title}")
        blocks.append(markdown.listing(chapter.points))
    return "\n\n".join(filter(None, blocks))


def read(section: str) -> list[Chapter]:
    found = list(_HEADING.finditer(section))
    ends = [*(heading.start() for heading in found[1:]), len(section)]
    return [
        Chapter(
            transcript.seconds_of(heading["time"]),
            heading["title"],
            tuple(re.findall(r"^- (.+)$", section[heading.end() : end], re.MULTILINE)),
        )
        for heading, end in zip(found, ends, strict=False)
    ]
