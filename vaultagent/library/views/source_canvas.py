"""A source's canvas, drawn from its note.

On the left stand the overview and the key points, with free space under them for related notes.
On the right, the chapters follow in rows, under a bar that shows how long each one is. Colour is
position: it runs from blue at the start to red at the end, on the bar and on the groups alike.
"""

import colorsys
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from vaultagent.core.wording import Language, say
from vaultagent.library.notes import headings
from vaultagent.library.recordings.chapters import KeyFrame
from vaultagent.library.views.panels import Panel, dropped_file, panels_of
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.canvas import Box, Canvas, text_height
from vaultagent.vault.markup.inert import inert_line, inert_value
from vaultagent.vault.note import Note
from vaultagent.web import urls

_SIDE_WIDTH = 560
_CARD_WIDTH = 480
_TALL_STILL_WIDTH = 232
_BESIDE_STILL_WIDTH = 360
_PADDING = 20
_NAME_ROOM = 36  # Obsidian writes a file's name above it
_COLUMN_GAP = 70
_ROW_GAP = 150
_BAR_HEIGHT = 60
_BAR_GAP = 6
_NARROWEST_BAR = 120
_SOURCE_COLOUR = "6"


@dataclass
class _Group:
    """A panel's contents, placed from its own top left corner."""

    panel: Panel
    text: str
    card: Box
    stills: list[tuple[KeyFrame, Box]] = field(default_factory=list)

    @property
    def size(self) -> tuple[int, int]:
        boxes = [self.card, *(box for _, box in self.stills)]
        right, bottom = max(b.x + b.width for b in boxes), max(b.y + b.height for b in boxes)
        return right + _PADDING, bottom + _PADDING


def overview_name(source_id: str) -> str:
    return f"{source_id} overview"


def draw(note: Note, source_id: str, language: Language) -> str:
    canvas = Canvas()
    _draw_side(canvas, note, source_id, language)
    panels = panels_of(note, language)
    if panels:
        pictured = any(panel.stills for panel in panels)
        _draw_groups(canvas, [_arranged(panel, pictured) for panel in panels], source_id)
    return canvas.dumps()


def _draw_side(canvas: Canvas, note: Note, source_id: str, language: Language) -> None:
    source = note.get("source")
    facts = [inert_line(note.get(key)) for key in ("author", "agent_length", "published")]
    site = urls.host_of(source).removeprefix("www.")
    file = dropped_file(note)
    links = [
        markdown.link(inert_line(site), source) if urls.is_web(source) else "",
        markdown.wikilink(file, label=say("canvas.file", language)) if file else "",
        markdown.wikilink(note.path, label=say("canvas.note", language)),
    ]
    title = inert_line(note.get("title"))
    lead = f"\n{note.body}".partition("\n## ")[0]  # a warning further down is the source's own
    blocks = [
        f"{'#' if len(title) < 70 else '###'} {title}",
        " · ".join(filter(None, facts)),
        *(f"> {text}" for text in re.findall(r"^> \[!warning\] (.+)$", lead, re.M)),
        headings.text_of(note.body, "summary"),
        " · ".join(filter(None, links)),
    ]
    cards = {overview_name(source_id): "\n\n".join(filter(None, blocks))}
    for name in ("key_points", "related"):
        if text := headings.text_of(note.body, name):
            cards[f"{source_id} {name}"] = f"### {say(f'heading.{name}', language)}\n\n{text}"
    top = 0
    for name, text in cards.items():
        height = text_height(text, _SIDE_WIDTH)
        canvas.text(name, Box(0, top, _SIDE_WIDTH, height), text, _SOURCE_COLOUR)
        top += height + 2 * _PADDING


def _arranged(panel: Panel, pictured: bool) -> _Group:
    """The first frame leads, the text follows it, and the other frames stand small below."""
    links = " · ".join(filter(None, [f"▶ {panel.moment}" if panel.moment else "", panel.passage]))
    blocks = [f"### {panel.title}", markdown.listing(panel.points), links]
    text = "\n\n".join(filter(None, blocks))
    if not panel.stills:
        top = _NAME_ROOM if pictured else _PADDING
        return _Group(panel, text, Box(_PADDING, top, _CARD_WIDTH, text_height(text, _CARD_WIDTH)))
    first, *others = panel.stills
    upright = first.height > first.width
    lead = _fitted(first, _PADDING, _NAME_ROOM, _TALL_STILL_WIDTH if upright else _CARD_WIDTH)
    if upright:
        height = text_height(text, _BESIDE_STILL_WIDTH)
        card = Box(lead.x + lead.width + _PADDING, lead.y, _BESIDE_STILL_WIDTH, height)
    else:
        card = Box(lead.x, lead.y + lead.height + 16, _CARD_WIDTH, text_height(text, _CARD_WIDTH))
    group = _Group(panel, text, card, [(first, lead)])
    across = 4 if upright else 2 if len(others) <= 4 else 3
    width = (card.x + card.width - _PADDING - 12 * (across - 1)) // across
    for start in range(0, len(others), across):
        top = group.size[1] - _PADDING + _NAME_ROOM
        for column, still in enumerate(others[start : start + across]):
            box = _fitted(still, _PADDING + column * (width + 12), top, width)
            group.stills.append((still, box))
    return group


def _fitted(still: KeyFrame, x: int, y: int, width: int) -> Box:
    return Box(x, y, width, max(1, round(width * still.height / still.width)))


def _draw_groups(canvas: Canvas, groups: Sequence[_Group], source_id: str) -> None:
    width = max(group.size[0] for group in groups)
    columns = _columns(groups, width)
    left = _SIDE_WIDTH + 2 * _COLUMN_GAP
    colours = [_colour(at / max(1, len(groups) - 1)) for at in range(len(groups))]
    span = Box(left, 0, columns * (width + _COLUMN_GAP) - _COLUMN_GAP, _BAR_HEIGHT)
    has_bar = _draw_bar(canvas, [group.panel for group in groups], colours, span, source_id)
    top = _BAR_HEIGHT + 90 if has_bar else 0
    previous = overview_name(source_id)
    places = _places([group.panel for group in groups])
    for start in range(0, len(groups), columns):
        height = max(group.size[1] for group in groups[start : start + columns])
        for at in range(start, min(start + columns, len(groups))):
            group, name = groups[at], f"{source_id} {groups[at].panel.place}"
            x = left + (at - start) * (width + _COLUMN_GAP)
            box = Box(x, top, width, height if group.size[1] > 0.7 * height else group.size[1])
            canvas.group(name, box, _label(places[at], group.panel), colours[at])
            canvas.text(f"{name} text", group.card.moved(box.x, box.y), group.text)
            for number, (still, place) in enumerate(group.stills):
                canvas.file(f"{name} {number}", place.moved(box.x, box.y), still.path)
            if at == start > 0:
                canvas.edge(previous, "bottom", name, "top")
            else:
                canvas.edge(previous, "right", name, "left")
            previous = name
        top += height + _ROW_GAP


def _columns(groups: Sequence[_Group], width: int) -> int:
    """Obsidian opens a canvas zoomed to fit, so its shape should be that of a screen."""

    def zoom(columns: int) -> float:
        rows = (groups[at : at + columns] for at in range(0, len(groups), columns))
        height = sum(max(group.size[1] for group in row) + _ROW_GAP for row in rows)
        return min(1.7 / (_SIDE_WIDTH + _COLUMN_GAP + columns * (width + _COLUMN_GAP)), 1 / height)

    return max(range(1, len(groups) + 1), key=zoom)


def _draw_bar(
    canvas: Canvas, panels: Sequence[Panel], colours: Sequence[str], span: Box, source_id: str
) -> bool:
    spare = span.width + _BAR_GAP - len(panels) * (_NARROWEST_BAR + _BAR_GAP)
    if len(panels) < 3 or spare < 0 or not panels[0].time:
        return False
    room = span.width - _BAR_GAP * (len(panels) - 1)
    total = sum(panel.extent for panel in panels)
    # True to scale, except that the shortest chapters still need room for their time.
    wanted = [max(0, room * panel.extent / total - _NARROWEST_BAR) for panel in panels]
    x = span.x
    for panel, colour, extra in zip(panels, colours, wanted, strict=True):
        width = _NARROWEST_BAR + math.floor(spare * extra / (sum(wanted) or 1))
        text = f"{panel.moment or panel.time} {panel.title}"
        if text_height(text, width) > text_height("0", width):
            text = panel.moment or panel.time
        box = Box(x, span.y, width, span.height)
        canvas.text(f"{source_id} {panel.place} bar", box, text, colour)
        x += width + _BAR_GAP
    return True


def _label(place: str, panel: Panel) -> str:
    title = " ".join(markdown.prose(panel.title))
    title = title if len(title) <= 30 else title[:29].rstrip() + "…"
    return inert_value(f"{place} · {title}" if place else title)


def _places(panels: Sequence[Panel]) -> list[str]:
    """Each panel's time or number. Sections that the source has numbered get no second number."""
    numbered = sum(bool(re.match(r"(?:\d[\d.]*|[IVX]+\\?\.)\\?\.? ", one.title)) for one in panels)
    counted = 2 * numbered < len(panels)
    return [one.time or (str(at) if counted else "") for at, one in enumerate(panels, 1)]


def _colour(progress: float) -> str:
    channels = colorsys.hls_to_rgb(0.58 - 0.56 * progress, 0.46, 0.62)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)
