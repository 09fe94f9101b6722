"""The agent's decision on a task, taken with the evidence in view."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from vaultagent.brain.model import Asked, Model, Request
from vaultagent.brain.shapes import ask_for
from vaultagent.mind.tasks.evidence import TaskEvidence, sized
from vaultagent.mind.turn.fitting import Fitted
from vaultagent.mind.turn.named_notes import Loaded
from vaultagent.mind.turn.turn import Turn
from vaultagent.text.cut import shortened

_MOST_QUESTIONS = 4


class Judgement(BaseModel):
    decision: Literal["do", "ask", "propose", "decline"]
    message: str = ""
    title: str = ""
    find_out: list[str] = []


@dataclass(frozen=True)
class Plan:
    judged: Judgement
    questions: tuple[str, ...]
    gathers: bool  # a model looks into each question. Otherwise only code searches for them


def judge(turn: Turn, model: Model, request: str, evidence: TaskEvidence) -> Plan:
    """The model gets no tools, so outside text can sway only the words of its answer."""
    kit = turn.kit
    rules = kit.prompt("judge", web=kit.prompt("judge_web") if kit.web.is_on else "")

    def ask(model: Model, loaded: Loaded) -> Plan:
        found = loaded.text or kit.prompt("judge_nothing")
        asked = Asked(f"{found}\n\n<task>\n{request}\n</task>\n\n{rules}")
        asking = Request(kit.identity.prompt(), (asked,), seconds=kit.vault.settings.turn_seconds)
        judged = ask_for(Fitted(model, kit, rules="", whole="<outside>"), asking, Judgement)
        questions = tuple(filter(str.strip, judged.find_out))[:_MOST_QUESTIONS]
        if loaded.paths and not (questions and (kit.web.is_on or not loaded.whole)):
            return Plan(judged, questions, gathers=False)
        return Plan(judged, questions or (shortened(request, 300),), gathers=True)

    return sized(turn, model, evidence, ask)
