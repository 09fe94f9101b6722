"""How the agent takes what its owner says."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

from vaultagent.brain.errors import BrainDeclined, BrainDown
from vaultagent.brain.model import Asked, Model, Request
from vaultagent.brain.shapes import ask_for
from vaultagent.mind.turn.kit import Kit
from vaultagent.psyche import appraisal
from vaultagent.psyche.appraisal import Appraisal

_Share = Annotated[float, AfterValidator(lambda value: max(0.0, min(1.0, value)))]
_Signed = Annotated[float, AfterValidator(lambda value: max(-1.0, min(1.0, value)))]


class _Read(BaseModel):
    novelty: _Share
    congruence: _Signed
    coping: _Share
    approval: _Signed
    caused_by_you: bool


def appraised(kit: Kit, text: str, earlier: Sequence[str], model: Model | None) -> Appraisal:
    """`text` is the owner's own. The rules stand in whenever the model gives nothing."""
    settings = kit.vault.settings
    if model and settings.appraisal == "model":
        request = Request(kit.prompt("appraise"), (Asked(text),), effort="low", tokens=1000)
        with suppress(BrainDown, BrainDeclined):
            read = ask_for(model, request, _Read)
            agency: Literal["self", "owner"] = "self" if read.caused_by_you else "owner"
            return Appraisal(read.novelty, read.congruence, agency, read.coping, read.approval)
    bias = settings.mood_bias
    lean = bias and bias * kit.inner_state.now().inner.mood.bounded().pleasure
    return appraisal.of_message(text, kit.inner_state.need_notes.lexicon(), earlier, lean)
