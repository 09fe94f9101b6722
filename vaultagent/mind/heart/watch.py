"""Look at what has changed or sat too long, and draft what the owner may need to hear of it."""

from functools import partial

from pydantic import BaseModel

from vaultagent.brain.prompts import prompt
from vaultagent.core.wording import say
from vaultagent.mind.heart.offer import Done, Offer
from vaultagent.mind.heart.thinking import MATERIAL_BYTES, Thinker, Thought, clipped, ending
from vaultagent.mind.heart.watched import Sighting, Watched
from vaultagent.mind.turn import Kit
from vaultagent.psyche.speech import Claims, Remark
from vaultagent.vault.inert import link_or_name

_AT_ONCE = 6


class _Alert(BaseModel):
    item: int
    matters_now: bool
    is_new: bool
    owner_can: str
    message: str


class _Review(Thought):
    alerts: list[_Alert]


def offers(kit: Kit, watched: Watched, patient: bool) -> list[Offer]:
    if not (found := watched.sightings(patient)):
        return []
    review = partial(_review, kit, watched, found[:_AT_ONCE])
    return [Offer("watch", "", review, partial(_notice, kit, watched, found))]


def _review(kit: Kit, watched: Watched, sightings: list[Sighting], thinker: Thinker) -> Done:
    room = MATERIAL_BYTES // len(sightings)
    items = [_item(kit, watched, at, one, room) for at, one in enumerate(sightings, 1)]
    # Anyone may have written what lands in a watched folder.
    review = thinker.ask(prompt("beat_watch", kit.language), "\n\n".join(items), _Review, True)
    gate = []
    for alert in review.alerts[:_AT_ONCE]:
        if not 1 <= alert.item <= len(sightings):
            gate.append("no_input")
            continue
        about, text = sightings[alert.item - 1], thinker.line(alert.message, 500)
        if about.path.removesuffix(".md") not in text:
            text += f" {link_or_name(about.path)}"
        claims = Claims(alert.matters_now, alert.is_new, any(map(str.isalpha, alert.owner_can)))
        if refusal := kit.voice.offer(Remark(text, about.path, about.version), claims, True):
            gate.append(refusal)
    watched.looked_at(sightings)
    told = "beat.watched" if review.alerts else "beat.watched_quietly"
    return Done(say(told, kit.language, links=_named(sightings)), tuple(gate))


def _notice(kit: Kit, watched: Watched, sightings: list[Sighting]) -> Done:
    watched.looked_at(sightings)
    return Done(say("beat.noticed", kit.language, links=_named(sightings)))


def _item(kit: Kit, watched: Watched, number: int, one: Sighting, room: int) -> str:
    why = prompt(f"sighting_{one.why}", kit.language, days=one.days)
    lines = [f"## {number}. {link_or_name(one.path)} ({why})"]
    lines += [
        prompt("told_before", kit.language, text=t[:160]) for t in kit.voice.said_of(one.path)[-1:]
    ]
    text, left = watched.text_of(one), max(100, room - len("\n".join(lines).encode()) - 10)
    if len(text.encode(errors="replace")) > left:
        text = f"{clipped(text, left // 2)} … {ending(text, left // 2)}"
    return "\n".join([*lines, text])


def _named(sightings: list[Sighting]) -> str:
    more = f" (+{len(sightings) - _AT_ONCE})" if sightings[_AT_ONCE:] else ""
    return ", ".join(link_or_name(one.path) for one in sightings[:_AT_ONCE]) + more
