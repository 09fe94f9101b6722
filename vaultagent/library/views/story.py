"""A source as one HTML file that scrolls through its frames and words, and loads nothing."""

import base64
from collections.abc import Callable, Iterator, Sequence
from html import escape
from importlib import resources

from vaultagent.core.wording import Language, say
from vaultagent.library.notes import draft, headings
from vaultagent.library.recordings import chapters, transcript
from vaultagent.library.recordings.chapters import Chapter, KeyFrame
from vaultagent.library.recordings.transcript import Paragraph
from vaultagent.sources.sites.known import at_moment
from vaultagent.vault.markup import markdown
from vaultagent.vault.note import Note
from vaultagent.web import urls

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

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
        content = headings.text_of(note.body, "content")
        plain = [one.text for one in words] or draft.prose_of(content)
        text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in plain)
        sections = [f'<section><div class="words">{text}</div></section>']
    style = (resources.files("vaultagent.library.views") / "story.css").read_text(encoding="utf-8")
    label = say("story.source", language, site=urls.host_of(source))
    origin = _anchor(source, label) if source else ""
    lines = [
        f'<!doctype html>\n<html lang="{language}">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(note.get('title'))}</title>\n<style>\n{style}</style>\n</head>\n<body>",
        _header(note, found),
        "<main>",
        *sections,
        f"</main>\n<footer>{origin}</footer>\n</body>\n</html>\n",
    ]
    return "\n".join(lines)


def _header(note: Note, found: Sequence[Chapter]) -> str:
    facts = " · ".join(filter(None, map(note.get, ("author", "agent_length", "published"))))
    links = "".join(
        f'<a href="#t{one.start}">{_time(one.start, "")}<span>{_words(one.title)}</span></a>'
        for one in found
    )
    return (
        f'<header><p class="facts">{escape(facts)}</p><h1>{escape(note.get("title"))}</h1>'
        f'<p class="summary">{_words(headings.text_of(note.body, "summary"))}</p>'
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
