"""With `initiative: social`, a need or an interest may start a conversation."""

from datetime import timedelta
from functools import partial

from vaultagent.brain.prompts import prompt
from vaultagent.core.wording import say
from vaultagent.mind.heart import journal, reading
from vaultagent.mind.heart.offer import Done, Offer
from vaultagent.mind.heart.thinking import Thinker, Thought
from vaultagent.mind.life import Now
from vaultagent.mind.turn import Kit
from vaultagent.psyche import needs
from vaultagent.psyche.appraisal import plain
from vaultagent.psyche.speech import Claims, Remark

_APART = timedelta(hours=20)


class _Opening(Thought):
    message: str


def offers(kit: Kit, now: Now) -> list[Offer]:
    if not kit.voice.may_converse():
        return []
    tried = kit.calendar.read(now.note.get("agent_last_opening"))
    if tried and timedelta(0) <= kit.calendar.now() - tried < _APART:
        return []
    lonely = set(now.pressing) & set(needs.served_by(now.needs, ["exchange"]))
    read = plain(" ".join(reading.lately(kit, 1)))
    interested = any(plain(one) and plain(one) in read for one in kit.identity.interests())
    return [Offer("write", "", partial(_open, kit))] if lonely or interested else []


def _open(kit: Kit, thinker: Thinker) -> Done:
    """It earns nothing: only an answer is an exchange."""
    material = journal.lived(kit)
    opening = thinker.ask(prompt("beat_open", kit.language), material, _Opening, bool(material))
    kit.life.save("beat", agent_last_opening=kit.calendar.stored(kit.calendar.now()))
    refusal = kit.voice.offer(Remark(thinker.line(opening.message)), Claims(), thinker.turn.outside)
    return Done(say("beat.opened", kit.language), (refusal,) if refusal else ())
