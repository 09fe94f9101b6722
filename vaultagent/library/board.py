"""A video's canvas, drawn from its note."""

from vaultagent.core.wording import Language, say
from vaultagent.library import chapters, headings, transcript
from vaultagent.vault import markdown
from vaultagent.vault.canvas import Box, Canvas, text_height
from vaultagent.vault.files import Note
from vaultagent.vault.inert import inert_line

_WIDTH = 440
_GAP = 80
_COLUMNS = 3


def overview_name(source_id: str) -> str:
    return f"{source_id} overview"


def draw(note: Note, source_id: str, language: Language) -> str:
    canvas = Canvas()
    remarks = [line for line in note.body.split("\n") if line.startswith("> [!warning] ")]
    blocks = [
        f"# {inert_line(note.get('title'))}",
        *remarks[:1],
        headings.text_of(note.body, "summary"),
        headings.text_of(note.body, "key_points"),
        markdown.wikilink(note.path, label=say("canvas.note", language)),
    ]
    text = "\n\n".join(filter(None, blocks))
    width = _COLUMNS * (_WIDTH + _GAP) - _GAP
    top = text_height(text, width)
    previous = overview_name(source_id)
    canvas.text(previous, Box(0, 0, width, top), text, "6")
    found = chapters.read(headings.text_of(note.body, "chapters"))
    for first in range(0, len(found), _COLUMNS):
        row = found[first : first + _COLUMNS]
        texts = [
            f"### {transcript.time_link(chapter.start, note.get('source'))} {chapter.title}\n\n"
            + markdown.listing(chapter.points)
            for chapter in row
        ]
        height = max(text_height(text, _WIDTH) for text in texts)
        for column, (chapter, text) in enumerate(zip(row, texts, strict=True)):
            name = f"{source_id} {chapter.start}"
            canvas.text(name, Box(column * (_WIDTH + _GAP), top + _GAP, _WIDTH, height), text)
            if column:
                canvas.edge(previous, "right", name, "left")
            else:
                canvas.edge(previous, "bottom", name, "top")
            previous = name
        top += _GAP + height
    return canvas.dumps()
