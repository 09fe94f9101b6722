"""The "Chapters" section of a recording's note, which its canvas and its story are drawn from."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import TypeVar

from vaultagent.brain.summary.interface import Gist
from vaultagent.core.wording import Language, say
from vaultagent.library.recordings import screen_text, segmentation, transcript
from vaultagent.sources.document import Document, Marker
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.inert import inert_line

Item = TypeVar("Item")

_HEADING = re.compile(rf"^### {transcript.TIME} ?(?P<title>.*)$", re.MULTILINE)
_EMBED = re.compile(r"(?<!\\)!\[\[([^\[\]|]+)\|([1-9]\d{0,3})x([1-9]\d{0,3})\]\]")
_MOST_MARKERS = 100
_EMBEDDED_SIDE = 320
_LEAD_SECONDS = 3


@dataclass(frozen=True)
class KeyFrame:
    """A frame in the vault. Its name holds its time."""

    path: str
    width: int
    height: int

    @property
    def time(self) -> int:
        numbers = re.findall(r"\d+", PurePosixPath(self.path).stem)
        return transcript.seconds_of(":".join(numbers) or "0")


@dataclass(frozen=True)
class Chapter:
    """A part of a recording. Its title and points are inert Markdown."""

    start: int
    title: str = ""
    points: tuple[str, ...] = ()
    stills: tuple[KeyFrame, ...] = ()


def still_name(seconds: int) -> str:
    hours, rest = divmod(seconds, 3600)
    return (f"{hours}h" if hours else "") + f"{rest // 60:02}m{rest % 60:02}s.jpg"


def own_chapters(document: Document) -> list[Chapter]:
    """The chapters that the source itself names, if they make sense."""
    usable: dict[int, Marker] = {}
    for marker in sorted(document.markers, key=lambda marker: marker.start):
        if 0 <= marker.start < document.seconds:
            usable.setdefault(int(marker.start), marker)
    if not 2 <= len(usable) <= _MOST_MARKERS:
        return []
    found = [Chapter(start, inert_line(marker.title[:200])) for start, marker in usable.items()]
    if found[0].start > 30:
        return [Chapter(0), *found]
    return [replace(found[0], start=0), *found[1:]]


def found_chapters(document: Document) -> list[Chapter]:
    seen = document.seen
    if document.cues:
        scenes = [*seen.cuts, *screen_text.new_headings(seen.screens)]  # a new title counts twice
        starts = segmentation.chapter_starts(document.cues, document.seconds, scenes)
    else:
        # With no speech, the words on screen tell the story if there are enough of them.
        worded = [screen.time for screen in screen_text.fresh(seen.screens)]
        times = worded if 2 * len(worded) > len(seen.frames) else [f.time for f in seen.frames]
        step = math.ceil(len(times) / max(6, segmentation.usual_count(document.seconds)))
        starts = [0, *times[step::step]] if times else []
    return [Chapter(start) for start in sorted({int(start) for start in starts})]


def group_by_chapter(
    chapters: Sequence[Chapter], timed: Sequence[tuple[float, Item]], shown: bool = False
) -> list[list[Item]]:
    """Each item goes to the chapter that it falls in. What is `shown`, such as a slide, comes up a
    moment before the words about it, and belongs with them."""
    starts = [chapter.start for chapter in chapters]
    shares: list[list[Item]] = [[] for _ in chapters]
    for at, (time, item) in enumerate(timed if chapters else ()):
        number = max(0, bisect_right(starts, time) - 1)
        until = timed[at + 1][0] if at + 1 < len(timed) else float("inf")
        if shown and time > starts[number] and number + 1 < len(starts):
            early = starts[number + 1] - time
            if early <= _LEAD_SECONDS and early < (until - time) / 2:
                number += 1
        shares[number].append(item)
    return shares


def described(
    chapters: Sequence[Chapter], gists: dict[int, Gist], language: Language
) -> list[Chapter]:
    """The chapters with their titles and points. A title that a chapter already has is kept."""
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
        blocks.append(" ".join(map(_embed, chapter.stills)))
        blocks.append(markdown.listing(chapter.points))
    return "\n\n".join(filter(None, blocks))


def read(section: str) -> list[Chapter]:
    found = list(_HEADING.finditer(section))
    ends = [*(heading.start() for heading in found[1:]), len(section)]
    chapters = []
    for heading, end in zip(found, ends, strict=False):
        text = section[heading.end() : end]
        points = tuple(re.findall(r"^- (.+)$", text, re.MULTILINE))
        stills = tuple(KeyFrame(path, int(w), int(h)) for path, w, h in _EMBED.findall(text))
        start = transcript.seconds_of(heading["time"])
        chapters.append(Chapter(start, heading["title"], points, stills))
    return sorted(chapters, key=lambda chapter: chapter.start)


def _embed(still: KeyFrame) -> str:
    scale = _EMBEDDED_SIDE / max(still.width, still.height)
    width, height = (max(1, round(side * scale)) for side in (still.width, still.height))
    return f"![[{still.path}|{width}x{height}]]"
