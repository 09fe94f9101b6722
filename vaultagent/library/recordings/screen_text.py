"""The text that a video shows, for its note and for the titles of its chapters."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from vaultagent.brain.summary.interface import SHOWN_JOINT
from vaultagent.engines.video.types import Screen, ScreenLine
from vaultagent.library.recordings import transcript
from vaultagent.library.recordings.transcript import Paragraph
from vaultagent.text import terms
from vaultagent.text.words import language_of
from vaultagent.vault.markup.inert import inert_line

_LONGEST_HEADING = 80


def fresh(screens: Sequence[Screen]) -> list[Screen]:
    """The screens without repeats. A template's lines (a logo, a footer) stay only where they
    first appear, and so do captions that linger from one screen to the next."""
    seen = Counter(key for screen in screens for key in {_key(line) for line in screen.lines})
    template = {key for key, count in seen.items() if count > max(2, len(screens) / 2)}
    result: list[Screen] = []
    shown: set[str] = set()
    last = ""
    for screen in screens:
        lines = tuple(line for line in screen.lines if _key(line) not in template & shown)
        shown.update(map(_key, screen.lines))
        text = "".join(map(_key, lines))
        same_figures = re.findall(r"\d+", text) == re.findall(r"\d+", last)
        if lines and not (same_figures and SequenceMatcher(None, last, text).ratio() > 0.95):
            result.append(Screen(screen.time, lines))
            last = text
    return result


def paragraphs_of(screens: Sequence[Screen]) -> list[Paragraph]:
    return [Paragraph(int(screen.time), _joined(screen.lines)) for screen in screens]


def write(paragraphs: Sequence[Paragraph], source: str) -> str:
    return "\n\n".join(
        f"{transcript.time_link(one.start, source)} {inert_line(one.text)}" for one in paragraphs
    )


def heading(screen: Screen, speech: str) -> str:
    """A slide's title. A street sign in the background is not one, unless it is talked about."""
    worded = [line for line in screen.lines if re.search(r"[^\W\d]{2}", line.text)]
    if not worded:
        return ""
    tallest = max(line.height for line in worded)
    first, *rest = (line for line in worded if line.height > 0.8 * tallest)
    title, last = first.text, first
    for line in rest:  # a title can run over several lines
        if line.top - last.top > 1.35 * last.height or len(title + line.text) > _LONGEST_HEADING:
            break
        title, last = f"{title} {line.text}", line
    language = language_of(speech)
    mentioned = set(terms.terms(title, language)) & set(terms.terms(speech, language))
    placed = first.top < 0.3 and first.height > 0.05
    stands_alone = not speech and " " in title
    return title if (mentioned or placed or stands_alone) and len(title) <= _LONGEST_HEADING else ""


def new_headings(screens: Sequence[Screen]) -> list[float]:
    """When the title on screen changes."""
    titles = [(screen.time, title) for screen in screens if (title := heading(screen, ""))]
    return [time for (_, old), (time, new) in pairwise(titles) if new != old]


def _joined(lines: Sequence[ScreenLine]) -> str:
    """A sentence that only wraps onto the next line stays one sentence."""
    text = lines[0].text
    for above, line in pairwise(lines):
        wraps = line.text[0].islower() and 0 < line.top - above.top < 1.5 * above.height
        text += (" " if wraps else SHOWN_JOINT) + line.text
    return text


def _key(line: ScreenLine) -> str:
    return re.sub(r"\W", "", line.text.lower())
