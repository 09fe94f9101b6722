"""A source as one HTML file that scrolls through its frames and words, and loads nothing."""

import base64
from collections.abc import Callable, Iterator, Sequence
from html import escape
from importlib import resources
from itertools import groupby

from vaultagent.core.wording import Language, say
from vaultagent.library.notes import headings, main_text
from vaultagent.library.notes.text_blocks import TextBlock
from vaultagent.library.recordings import chapters, transcript
from vaultagent.library.recordings.chapters import Chapter, KeyFrame
from vaultagent.library.recordings.transcript import Paragraph
from vaultagent.sources.sites.known import at_moment
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.syntax import MATH
from vaultagent.vault.note import Note
from vaultagent.web import urls

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_SECTION_LEVEL = 3  # of a source's main headings in its note

# The JPEG at a path in the vault, if it is still there.
ReadJpeg = Callable[[str], bytes | None]


def render(note: Note, read_jpeg: ReadJpeg, language: Language) -> str:
    source = note.get("source") if urls.is_web(note.get("source")) else ""
    found = chapters.read(headings.text_of(note.body, "chapters"))
    spoken = list(transcript.read(headings.text_of(note.body, "transcript")))
    words = spoken or list(transcript.read(headings.text_of(note.body, "screen")))
    shares = chapters.group_by_chapter(found, [(one.start, one) for one in words], shown=not spoken)
    chaptered = zip(found, shares, strict=True)
    sections = [_section(one, its, source, read_jpeg) for one, its in chaptered]
    if not found:
        blocks = main_text.main_blocks(headings.text_of(note.body, "content"))
        text = "".join(f"<p>{escape(one.text)}</p>" for one in words) or _text(blocks, language)
        sections = [f'<section><div class="words">{text}</div></section>']
    style = (resources.files("vaultagent.library.views") / "story.css").read_text(encoding="utf-8")
    label = say("story.source", language, site=urls.host_of(source))
    origin = _anchor(source, label) if source else ""
    lines = [
        f'<!doctype html>\n<html lang="{language}">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(note.get('title'))}</title>\n<style>\n{style}</style>\n</head>\n<body>",
        _header(note, found, language),
        "<main>",
        *sections,
        f"</main>\n<footer>{origin}</footer>\n</body>\n</html>\n",
    ]
    return "\n".join(lines)


def _text(blocks: Sequence[TextBlock], language: Language) -> str:
    """An article or a paper."""
    html = []
    for around, run in groupby((block for block in blocks if block.text), _container):
        inner = "".join(_element(block, _without_tex(block.text, language)) for block in run)
        html.append(f"<{around}>{inner}</{around}>" if around else inner)
    return "\n".join(html)


def _without_tex(text: str, language: Language) -> str:
    """A formula that has no plain form is only named."""
    name = say("story.formula", language)
    return MATH.sub(lambda formula: name if "\\" in formula[0] else formula[0], text)


def _container(block: TextBlock) -> str:
    if block.role == "row":
        return "table"
    return "ul" if block.listed else "blockquote" if block.quoted else ""


def _element(block: TextBlock, text: str) -> str:
    if block.role == "row":
        cells = "".join(f"<td>{escape(cell.strip())}</td>" for cell in text.split("|")[1:])
        return f"<tr>{cells}</tr>"
    if block.role == "heading":
        tag = "h2" if block.level <= _SECTION_LEVEL else "h3"
    else:
        tag = "li" if block.listed else "p"
    quiet = ' class="facts"' if block.role in ("caption", "byline") else ""
    return f"<{tag}{quiet}>{escape(text)}</{tag}>"


def _header(note: Note, found: Sequence[Chapter], language: Language) -> str:
    summary = _without_tex(_words(headings.text_of(note.body, "summary")), language)
    facts = " · ".join(filter(None, map(note.get, ("author", "agent_length", "published"))))
    links = "".join(
        f'<a href="#t{one.start}">{_time(one.start, "")}<span>{_words(one.title)}</span></a>'
        for one in found
    )
    return (
        f'<header><p class="facts">{escape(facts)}</p><h1>{escape(note.get("title"))}</h1>'
        f'<p class="summary">{summary}</p>'
        f"<nav>{links if len(found) > 1 else ''}</nav></header>"
    )


def _section(chapter: Chapter, said: Sequence[Paragraph], source: str, read_jpeg: ReadJpeg) -> str:
    # Points that were picked from a few lines would only say those lines twice.
    brief = sum(len(one.text) for one in said) < 3 * sum(map(len, chapter.points))
    listed = () if brief and said else chapter.points
    points = "".join(f"<li>{_words(point)}</li>" for point in listed)
    html = [
        f'<section id="t{chapter.start}"><div class="opening">{_time(chapter.start, source)}',
        f"<h2>{_words(chapter.title)}</h2>{f'<ul>{points}</ul>' if points else ''}</div>",
    ]
    for still, paragraphs in _scenes(chapter.stills, said):
        jpeg = read_jpeg(still.path) if still else None
        shape, figure = "scene", ""
        if still and jpeg:
            shape += " upright" if still.height > still.width else ""
            figure = (
                f'<figure><img alt="{transcript.clock_time(still.time)}" width="{still.width}"'
                f' height="{still.height}" src="data:image/jpeg;base64,'
                f'{base64.b64encode(jpeg).decode()}"></figure>'
            )
        timed = (f"{_time(one.start, source)} {escape(one.text)}" for one in paragraphs)
        text = "".join(f"<p>{one}</p>" for one in timed)
        html.append(f'<div class="{shape}">{figure}<div class="words">{text}</div></div>')
    return "\n".join([*html, "</section>"])


def _scenes(
    stills: Sequence[KeyFrame], said: Sequence[Paragraph]
) -> Iterator[tuple[KeyFrame | None, list[Paragraph]]]:
    """Each frame with the words that were said while it showed."""
    if not stills:
        yield None, list(said)
        return
    scenes = [Chapter(still.time) for still in stills]
    shares = chapters.group_by_chapter(scenes, [(one.start, one) for one in said])
    yield from zip(stills, shares, strict=True)


def _time(seconds: int, source: str) -> str:
    time = transcript.clock_time(seconds)
    moment = at_moment(source, seconds) if source else None
    return f'<span class="time">{_anchor(moment, time) if moment else time}</span>'


def _anchor(url: str, label: str) -> str:
    return f'<a href="{escape(url)}" rel="noreferrer">{escape(label)}</a>'


def _words(text: str) -> str:
    return escape(" ".join(markdown.prose(text)))
