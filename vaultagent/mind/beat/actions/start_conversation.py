"""With `initiative: social`, a need or an interest may start a conversation."""

from datetime import timedelta
from functools import partial

from vaultagent.mind.beat.actions import journal, study
from vaultagent.mind.beat.ask_model import BeatModel, Thought
from vaultagent.mind.beat.option import Done, Option
from vaultagent.mind.character.inner_state import Snapshot
from vaultagent.mind.turn.kit import Kit
from vaultagent.psyche import needs
from vaultagent.psyche.appraisal import normalised
from vaultagent.psyche.message_gate import Claims, Remark

_APART = timedelta(hours=20)


class _Opening(Thought):
    message: str


def options(kit: Kit, now: Snapshot) -> list[Option]:
    if not kit.unprompted.may_converse():
        return []
    tried = kit.owner_time.read(now.note.get("agent_last_opening"))
    if tried and timedelta(0) <= kit.owner_time.now() - tried < _APART:
        return []
    lonely = set(now.pressing) & set(needs.served_by(now.needs, ["exchange"]))
    read = normalised(" ".join(study.lately(kit, 1)))
    interested = any(one and one in read for one in map(normalised, kit.identity.interests()))
    return [Option("write", "", partial(_open, kit))] if lonely or interested else []


def _open(kit: Kit, beat_model: BeatModel) -> Done:
    """Draft an opening message. It earns no receipt: only an answer is an exchange."""
    material = journal.lived(kit)
    opening = beat_model.ask(kit.prompt("beat_open"), material, _Opening, bool(material))
    kit.inner_state.save("beat", agent_last_opening=kit.owner_time.stored())
    remark = Remark(beat_model.line(opening.message))
    refusal = kit.unprompted.offer(remark, Claims(), beat_model.turn.outside)
    return Done(kit.say("beat.opened"), (refusal,) if refusal else ())
