"""Look at what has changed or sat too long, and draft what the owner may need to hear of it."""

from datetime import timedelta
from functools import partial
from itertools import accumulate

from pydantic import BaseModel

from vaultagent.core import limits
from vaultagent.mind.beat.actions.watched_note import NEAR, Watched, WatchItem
from vaultagent.mind.beat.ask_model import BeatModel, Thought, as_shown
from vaultagent.mind.beat.log import add_line
from vaultagent.mind.beat.option import Done, Option
from vaultagent.mind.turn.fitting import NoRoom
from vaultagent.mind.turn.kit import Kit
from vaultagent.psyche.message_gate import Claims, Remark
from vaultagent.vault.markup.inert import link_or_name

_AT_ONCE = 6
_MOST_ALERTS = 4 * _AT_ONCE
_MOST_TOLD = 7  # of the earlier alerts on one note, shown to the model


class _Alert(BaseModel):
    item: int
    matters_now: bool
    is_new: bool
    owner_can: str
    message: str


class _Review(Thought):
    alerts: list[_Alert]


def options(kit: Kit, watched: Watched, wait_for_quiet: bool) -> list[Option]:
    if not (found := watched.items(wait_for_quiet)):
        return []
    # A second try is of one note alone, so that what the model cannot answer takes no other along.
    batch = _fitting(watched, [one for one in found if not one.tries][:_AT_ONCE] or found[:1])
    review, notice = partial(_review, kit, watched, batch), partial(_notice, kit, watched, found)
    return [Option("watch", "", review, notice, declined=partial(_declined, kit, watched, batch))]


def _fitting(watched: Watched, items: list[WatchItem]) -> list[WatchItem]:
    """As many items as fit in one look whole, and at least one. The others wait for the next."""
    sizes = accumulate(len(watched.text_of(one)) for one in items)
    return items[: max(1, sum(size <= limits.SHOWN_CHARACTERS for size in sizes))]


def _review(kit: Kit, watched: Watched, items: list[WatchItem], beat_model: BeatModel) -> Done:
    texts = {one: watched.text_of(one) for one in items}
    shown = [_item(kit, at, one, texts[one]) for at, one in enumerate(items, 1)]
    # Anyone may have written what lands in a watched folder.
    task, several = kit.prompt("beat_watch"), len(shown) > 1
    try:
        review = beat_model.ask(task, "\n\n".join(shown), _Review, outside=True, whole=several)
    except NoRoom:
        if not several:
            raise
        return _review(kit, watched, items[: len(items) // 2], beat_model)  # the others wait
    gate = []
    for alert in review.alerts[:_MOST_ALERTS]:
        if not 1 <= alert.item <= len(items):
            gate.append("no_input")
            continue
        about, text = items[alert.item - 1], beat_model.line(alert.message, 500)
        if about.path.removesuffix(".md") not in text:
            text += f" {link_or_name(about.path)}"
        claims = Claims(alert.matters_now, alert.is_new, any(map(str.isalpha, alert.owner_can)))
        # That a date has come near is news, whatever was said while it was far.
        within = NEAR if about.due else timedelta.max
        remark = Remark(text, about.path, about.version)
        if refusal := kit.unprompted.offer(remark, claims, True, within):
            gate.append(refusal)
    watched.looked_at(items)
    for one, text in texts.items():
        if (over := len(text) - limits.SHOWN_CHARACTERS) > 0:
            lack = kit.say("overlong.beat", over=over, limit=limits.SHOWN_CHARACTERS)
            add_line(kit, f"{link_or_name(one.path)}: {lack}")
    told = "beat.watched" if review.alerts else "beat.watched_quietly"
    return Done(kit.say(told, links=_named(items)), tuple(gate))


def _notice(kit: Kit, watched: Watched, items: list[WatchItem]) -> Done:
    watched.looked_at(items)
    return Done(kit.say("beat.noticed", links=_named(items)))


def _declined(kit: Kit, watched: Watched, items: list[WatchItem]) -> None:
    if given_up := watched.unanswered(items):
        add_line(kit, kit.say("watched.given_up", links=_named(given_up)))


def _item(kit: Kit, number: int, one: WatchItem, text: str) -> str:
    why = kit.prompt(f"sighting_{'near' if one.due else one.why}", days=one.days, day=one.due)
    lines = [f"## {number}. {link_or_name(one.path)} ({why})"]
    for said, sent in kit.unprompted.said_of(one.path)[-_MOST_TOLD:]:
        lines.append(kit.prompt("told_before" if sent else "told_soon", text=said[:160]))
    return "\n".join([*lines, as_shown(kit, text)])


def _named(items: list[WatchItem]) -> str:
    more = f" (+{len(items) - _AT_ONCE})" if items[_AT_ONCE:] else ""
    return ", ".join(link_or_name(one.path) for one in items[:_AT_ONCE]) + more
