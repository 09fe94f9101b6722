"""Tools for the agenda, and for the agent's own wake-ups."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field

from vaultagent.core import limits
from vaultagent.core.cache import digest
from vaultagent.core.wording import Message, say
from vaultagent.mind.agenda.items import Kind, text_of
from vaultagent.mind.agenda.schedule import Unclear, When
from vaultagent.mind.tools.tool import NeedsApproval, Refused
from vaultagent.mind.turn.difference import of_property
from vaultagent.mind.turn.turn import Turn
from vaultagent.psyche.message_gate import Claims, Remark
from vaultagent.text import stems
from vaultagent.text.cut import shortened
from vaultagent.text.words import folded_words
from vaultagent.vault.layout import AGENDA
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.authors import of_model_line
from vaultagent.vault.note import Note
from vaultagent.vault.privacy import sources_read

Text = Annotated[str, Field(min_length=1, max_length=limits.MESSAGE_CHARACTERS)]

_LISTED, _LISTED_CHARACTERS = 60, 200
_MOST_WAKE_UPS = 10
_SOONEST = timedelta(minutes=5)


def agenda_add(
    turn: Turn,
    kind: Literal["reminder", "follow-up", "date", "preference", "place"],
    text: Text,
    when: Annotated[str, Field(max_length=200)] = "",
) -> str:
    """Add to your owner's agenda. A date is a yearly special day, and a place says where a thing
    is kept. Pass `when` in their own words, such as "every monday at 9"; do not guess it."""
    if kind in ("preference", "place"):
        path = _add(turn, kind, text, None, turn.key)
        return turn.add_receipt("did.noted", link=markdown.wikilink(path))
    return schedule(turn, kind, text, _understood(turn, when, kind))


def schedule(turn: Turn, kind: Kind, text: str, when: When) -> str:
    """Add a timed item, keyed by its place in the turn: after a crash "in an hour" has moved."""
    owner_time, agenda = turn.kit.owner_time, turn.kit.agenda
    turn.times.append(when.first)
    key = digest(turn.key, str(turn.times.index(when.first)))
    path = _add(turn, kind, text, when, key)
    time = owner_time.formatted(agenda.due_of(path) or when.first, turn.kit.language, when.zone)
    then = Message("did.repeating", time=time, repeat=when.repeat) if when.repeat else time
    return turn.add_receipt("did.scheduled", time=then, link=markdown.wikilink(path))


def agenda_list(turn: Turn) -> str:
    """What is open on the agenda: reminders, dates, preferences and where things are."""
    lines = []
    items = sorted(turn.kit.agenda.open_items(), key=lambda note: note.get("agent_due") or "~")
    for note in items[:_LISTED]:
        if note.is_outside and turn.first_hand:
            lines.append(_without_its_words(note, turn.asked))
            continue
        facts = map(note.get, ("agent_item", "agent_due", "agent_repeat", "agent_error"))
        line = f"{markdown.wikilink(note.path)} ({', '.join(filter(None, facts))})"
        text = text_of(note)
        turn.drew_on(note.path, text)
        line += f" {shortened(text, _LISTED_CHARACTERS)}"
        if len(text) > _LISTED_CHARACTERS:
            line += " (cut: read_note has the rest)"
        lines.append(turn.wrap_untrusted(line) if note.is_outside else line)
    if len(items) > _LISTED:
        lines.append(f"{len(items) - _LISTED} more are not listed. Search {AGENDA} for them.")
    return "\n".join(lines) or "The agenda is empty."


def agenda_close(turn: Turn, note: str) -> str:
    """Mark an item of the agenda as done or no longer wanted, by its note's name."""
    name = note.strip("[] ").rpartition("/")[2].removesuffix(".md")
    items = turn.kit.agenda.open_items()
    found = next((one for one in items if name in (one.stem, _alias(one))), None)
    if found is None:
        raise Refused("No open item has that name. List the agenda.")
    if turn.outside:
        remark = Message("difference.closes", text=shortened(text_of(found), 200))
        change = of_property(found, "agent_status", "done")
        raise NeedsApproval("propose.after_outside", change, remark)
    turn.kit.agenda.close(found.path, turn.key)
    if found.is_outside:  # its name would be a stranger's words in a first-hand reply
        return turn.add_receipt("did.closed", link=f"“{_shared_words(found, turn.asked) or '…'}”")
    return turn.add_receipt("did.closed", link=markdown.wikilink(found.path))


def wake_me(turn: Turn, when: Annotated[str, Field(max_length=200)], reason: Text) -> str:
    """Schedule one turn for yourself, such as "in 2 hours", to come back to something."""
    found = _understood(turn, when, "wake-up")
    waiting = [one.get("agent_item") for one in turn.kit.agenda.unscreened_items()].count("wake-up")
    asked = turn.sent or turn.kit.owner_time.now()
    if found.repeat or found.first - asked < _SOONEST - timedelta(seconds=10):
        raise Refused("A wake-up happens once, and at least five minutes from now.")
    if waiting >= _MOST_WAKE_UPS:
        raise Refused("You have as many wake-ups waiting as you may.")
    return schedule(turn, "wake-up", reason, found)


def tell_owner(turn: Turn, text: Annotated[str, Field(min_length=1, max_length=2000)]) -> str:
    """Send your owner a message that they did not ask for."""
    kit = turn.kit
    remark = Remark(kit.cited(of_model_line(text)).markdown, "wake-up " + turn.key, turn.key)
    if refusal := kit.unprompted.offer(remark, Claims(), turn.outside):
        raise Refused(say(f"gate.{refusal}", "en"))
    delay = kit.unprompted.release()[1]
    return say(f"gate.{delay or 'sent'}", "en")


def _without_its_words(item: Note, asked: str) -> str:
    """An item that was made from outside text, for a turn that must be shown none."""
    facts = ", ".join(filter(None, map(item.get, ("agent_item", "agent_due"))))
    words = _shared_words(item, asked) or "none"
    return f"[[{_alias(item)}]] ({facts}) From outside text. Your owner's words in it: {words}"


def _alias(item: Note) -> str:
    return f"Item {digest(item.path)[:8]}"


def _shared_words(item: Note, asked: str) -> str:
    held = set(stems.stems(folded_words(text_of(item)), None)) - stems.empty_stems()
    said = dict.fromkeys(folded_words(asked))
    return " ".join(word for word in said if not held.isdisjoint(stems.forms(word)))


def _add(turn: Turn, kind: Kind, text: str, when: When | None, key: str) -> str:
    path = turn.kit.agenda.add(kind, text, when, key, turn.outside)
    turn.kit.writer.list_sources(sources_read.lines_for_added(path, text, turn.asked))
    return path


def _understood(turn: Turn, when: str, kind: Kind) -> When:
    try:
        return turn.kit.agenda.understand(when, kind, turn.sent)[0]
    except Unclear as unclear:
        raise Refused(f"Nothing was added. Ask your owner: {unclear}") from None
