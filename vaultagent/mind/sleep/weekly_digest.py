"""The digest of the last whole week: what came in, its themes, its links, and one to reread."""

from collections import Counter
from datetime import date, timedelta

from vaultagent.library.notes import headings
from vaultagent.library.notes.catalog import Catalog
from vaultagent.mind.body import diet
from vaultagent.mind.sleep import cursor
from vaultagent.mind.turn.kit import Kit
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import shortened
from vaultagent.text.sentences import sentences
from vaultagent.vault.layout import REPORTS
from vaultagent.vault.markup import markdown, properties, sections
from vaultagent.vault.markup.inert import inert_line, link_or_name
from vaultagent.vault.note import Note

_LISTED, _THEMES, _LINKS = 60, 5, 10


def write_if_due(kit: Kit, catalog: Catalog) -> str | None:
    """Write the digest, with no model. A week in which nothing came in gets no note."""
    today = kit.owner_time.today()
    monday = today - timedelta(today.weekday() + 7)
    week = f"{monday:%G-W%V}"
    later = set(catalog.created_since(monday + timedelta(7)))
    paths = [path for path in catalog.created_since(monday) if path not in later][::-1]
    if not paths or cursor.last_week(kit) == week:
        return None
    notes = list(filter(None, map(kit.notes.peek, paths)))
    links = _links(kit, notes, {*paths, *later})
    parts = {
        "came_in": _came_in(notes),
        "themes": _themes(notes),
        "links": markdown.listing([f"{_link(new)} → {_link(old)}" for new, old in links[:_LINKS]]),
        "reread": _reread(kit, catalog, links, monday),
    }
    body = "".join(sections.section(kit.say(f"week.{name}"), text) for name, text in parts.items())
    lead = kit.say("week.lead", first=monday, last=monday + timedelta(6), count=len(notes))
    path = f"{REPORTS}/{kit.say('week.title')} {week}.md"
    if notes:
        text = properties.compose({"agent_origin": "outside"}, f"{lead}\n\n{body.rstrip()}\n")
        kit.writer.create(path, text, "report")
    cursor.set_last_week(kit, week)
    return path if notes else None


def _link(note: Note) -> str:
    named = markdown.can_link(note.path)
    return markdown.wikilink(note.path, label=note.stem) if named else link_or_name(note.path)


def _opening(note: Note) -> str:
    own_words = "" if note.get("agent_kind") else note.body[:2000]
    text = headings.text_of(note.body, "summary") or own_words
    return inert_line(shortened(next(sentences(without_markup(text)), ""), 200))


def _came_in(notes: list[Note]) -> str:
    items = [f"{_link(note)}: {_opening(note)}".removesuffix(": ") for note in notes[:_LISTED]]
    return markdown.listing([*items, f"+{len(notes) - _LISTED}"] if notes[_LISTED:] else items)


def _themes(notes: list[Note]) -> str:
    found = diet.themes({note.path: diet.topics_of(note) for note in notes}, _THEMES)
    links = {note.path: _link(note) for note in notes}
    lines = [
        f"**{inert_line(topic)}** ({len(paths)}): {', '.join(links[p] for p in paths[:6])}"
        for topic, paths in found.items()
        if len(paths) > 1
    ]
    return markdown.listing(lines)


def _links(kit: Kit, notes: list[Note], new: set[str]) -> list[tuple[Note, Note]]:
    """From the Related lists of the week's notes to those that were there before."""
    related = ((note, kit.linked(headings.text_of(note.body, "related")).paths) for note in notes)
    older = ((note, path) for note, paths in related for path in paths if path not in new)
    return [(note, old) for note, path in older if (old := kit.notes.peek(path))]


def _reread(kit: Kit, catalog: Catalog, links: list[tuple[Note, Note]], monday: date) -> str:
    """The older note that the week pointed to most, or else each older source in its turn."""
    chosen = next(iter(Counter(old for _, old in links).most_common(1)), (None, 0))[0]
    why = "week.pointed_to" if chosen else "week.its_turn"
    recent = set(catalog.created_since(monday))
    if not chosen and (older := [p for p in catalog.created_since(date.min) if p not in recent]):
        chosen = kit.notes.peek(older[monday.toordinal() // 7 % len(older)])
    if chosen is None:
        return ""
    return f"{kit.say(why, link=_link(chosen))} {_opening(chosen)}"
