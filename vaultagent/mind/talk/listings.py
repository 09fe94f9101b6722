"""Questions that a list answers and no passage does: the agenda, and what was saved lately."""

from dataclasses import dataclass
from datetime import date

from vaultagent.mind.agenda.items import text_of
from vaultagent.mind.talk import asking, follow_ups
from vaultagent.mind.turn.turn import Turn
from vaultagent.text import dates
from vaultagent.text.cut import shortened
from vaultagent.text.words import folded_words
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.inert import inert_line, link_or_name

_LISTED, _LATEST = 30, 10
_ITEM_CHARACTERS = 200
_AGENDA = frozenset(folded_words("agenda reminders recordatorios pendiente pendientes"))
_SAVING = frozenset(
    folded_words("save saved saving add added guardé guardado guardados añadí añadido")
)
_MINE = frozenset(folded_words("i i've my mi mis tengo he guardé añadí"))
_BESIDE = frozenset(
    folded_words(
        """show list open upcoming set articles links sources library week month yesterday tomorrow
        lately recently latest dime muéstrame artículos enlaces fuentes biblioteca semana mes ayer
        mañana pasada pasado últimamente último"""
    )
)


@dataclass(frozen=True)
class ListAnswer:
    lead: str
    items: tuple[str, ...]  # in safe Markdown
    outside: bool

    def shown(self, turn: Turn) -> str:
        """For a model."""
        items = "\n".join(self.items)
        return f"{self.lead}\n{turn.wrap_untrusted(items) if self.outside else items}"


def asked_for(turn: Turn, message: str) -> ListAnswer | None:
    """None if the message names any subject, as "what did I save about bees?" does."""
    if turn.first_hand or len(message) > asking.LONGEST:
        return None
    wanted = set(follow_ups.subject_words(message)) - _BESIDE - set(dates.MONTH_NUMBERS)
    if wanted and wanted <= _AGENDA:
        return _agenda(turn)
    if wanted and wanted <= _SAVING and not _MINE.isdisjoint(folded_words(message)):
        return _saved(turn, dates.spans_in(message, turn.kit.owner_time.today()))
    return None


def _agenda(turn: Turn) -> ListAnswer:
    kit = turn.kit
    timed = [(due, note) for note in kit.agenda.open_items() if (due := kit.agenda.due(note))]
    timed = [pair for pair in timed if pair[1].get("agent_item") != "wake-up"]
    timed.sort(key=lambda pair: pair[0])
    items = []
    for due, note in timed[:_LISTED]:
        turn.drew_on(note.path, text_of(note))
        words = inert_line(shortened(text_of(note), _ITEM_CHARACTERS))
        items.append(f"- {kit.owner_time.formatted(due, kit.language)}: {words}")
    return _listing(turn, "agenda", items, len(timed), any(one.is_outside for _, one in timed))


def _saved(turn: Turn, spans: list[dates.DateRange]) -> ListAnswer:
    def is_wanted(day: date) -> bool:
        return not spans or any(span.first <= day <= span.last for span in spans)

    saved = [(path, day) for path, day in turn.kit.notes.sources_by_day() if is_wanted(day)]
    shared = [(path, day) for path, day in saved if turn.kit.notes.resolve(path)]
    items = []
    for path, day in shared[: _LISTED if spans else _LATEST]:
        turn.drew_on(path)
        title = path.rpartition("/")[2].removesuffix(".md")
        link = markdown.wikilink(path, label=title) if markdown.can_link(path) else ""
        items.append(f"- {link or link_or_name(path)}, {day}")
    return _listing(turn, "saved", items, len(shared), outside=bool(items))


def _listing(turn: Turn, kind: str, items: list[str], count: int, outside: bool) -> ListAnswer:
    say, left = turn.kit.say, count - len(items)
    more = [f"- {say('listing.more', count=left)}"] if left else []
    lead = say(f"listing.{kind}" if items else f"listing.no_{kind}")
    return ListAnswer(lead, (*items, *more), outside)
