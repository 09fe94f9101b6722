"""Cues become paragraphs that start with their time and end with a block id."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vaultagent.engines.speech.types import Cue
from vaultagent.sources.sites.known import at_moment
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.inert import inert_line
from vaultagent.web import urls

# How a time stands at the start of a line, bare or as a link.
TIME = r"\[(?P<time>(?:\d+:)?\d+:\d\d)\](?:\((?P<url>[^)\s]*)\))?"
_PARAGRAPH = re.compile(rf"^{TIME} (?P<text>.*?)(?: \^(?P<block>[\w-]+))?$", re.MULTILINE)
_ENOUGH, _TOO_MUCH = 330, 650  # characters
_LONG_PAUSE = 2.5


@dataclass(frozen=True)
class Paragraph:
    start: int
    text: str

    @property
    def block(self) -> str:
        return f"t{self.start}"


def ends_sentence(text: str) -> bool:
    return bool(re.search(r"""[.!?…。！？]["'”’»)\]]*$""", text))


def paragraphs_of(cues: Sequence[Cue], breaks: Sequence[float] = ()) -> list[Paragraph]:
    """A new paragraph starts at each of `breaks`. No two start in the same second."""
    paragraphs: list[Paragraph] = []
    last_end = 0.0
    for cue in cues:
        if paragraphs:
            open_one = paragraphs[-1]
            size = len(open_one.text)
            turns = any(open_one.start < int(at) <= int(cue.start) for at in breaks)
            paused = cue.start - last_end > _LONG_PAUSE and size > _ENOUGH / 4
            full = size > (_ENOUGH if ends_sentence(open_one.text) else _TOO_MUCH)
            if int(cue.start) <= open_one.start or not (turns or paused or full):
                paragraphs[-1] = Paragraph(open_one.start, f"{open_one.text} {cue.text}")
                last_end = cue.end
                continue
        paragraphs.append(Paragraph(int(cue.start), cue.text))
        last_end = cue.end
    return paragraphs


def clock_time(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute:02}:{second:02}"


def seconds_of(time: str) -> int:
    return sum(int(part) * 60**place for place, part in enumerate(reversed(time.split(":"))))


def time_link(seconds: float, source: str) -> str:
    moment = at_moment(source, seconds) if urls.is_web(source) else None
    return markdown.link(clock_time(seconds), moment) if moment else f"[{clock_time(seconds)}]"


def write(paragraphs: Sequence[Paragraph], source: str) -> str:
    return "\n\n".join(
        f"{time_link(paragraph.start, source)} {inert_line(paragraph.text)} ^{paragraph.block}"
        for paragraph in paragraphs
    )


def read(section: str) -> Iterator[Paragraph]:
    for line in _PARAGRAPH.finditer(section):
        yield Paragraph(seconds_of(line["time"]), " ".join(markdown.prose(line["text"])))
