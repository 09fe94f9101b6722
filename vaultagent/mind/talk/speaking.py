"""The model's part in a turn: its prompt, its tools, and the checks on what it says."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from vaultagent.brain import loop, replay
from vaultagent.brain.errors import BrainDeclined, BrainDown
from vaultagent.brain.model import Call, Effort, Model, Reply, Request, Result
from vaultagent.mind.messages.conversations import Utterance
from vaultagent.mind.talk import context, evidence, requests
from vaultagent.mind.talk.briefing import Briefing
from vaultagent.mind.talk.evidence import Found
from vaultagent.mind.tools.owners_words import OwnersWords
from vaultagent.mind.tools.registry import FOR_A_REQUEST, TOOLS, Toolbox, names_for
from vaultagent.mind.tools.tool import Tool, User
from vaultagent.mind.turn.checking import checked
from vaultagent.mind.turn.citations import Cited
from vaultagent.mind.turn.fitting import Fitted
from vaultagent.mind.turn.turn import Turn

_REWRITE_SECONDS = 30
_REQUEST_STEPS = 4


@dataclass
class Speaker:
    _turn: Turn
    _model: Model
    _thread: Sequence[Utterance]

    def evidence_for(self, text: str) -> Found:
        turn = self._turn
        shown = [one for one in self._thread if not (turn.first_hand and context.is_outside(one))]
        return evidence.for_message(turn, text, self._thread, shown)

    def reply(self, found: Found | None) -> Cited:
        """The checked reply to the owner. Small talk has nothing `found`, and gets no tools."""
        turn, kit = self._turn, self._turn.kit
        wants_facts = not turn.first_hand
        briefing = Briefing(turn, turn.asked, found, wants_facts) if found else None
        fitted = self._fitted(turn, turn.asked, briefing)
        tools = names_for(User.CONVERSATION) if found else []
        allowance = self._allowance()
        text, request = self._converse(fitted, turn.asked, briefing, tools, allowance)
        if not text and not turn.receipts:
            text = kit.say("talk.no_words")
        remarks = [*(briefing.remarks if briefing else ()), *fitted.remarks("overlong.message")]

        def again(correction: str) -> str:
            seconds = max(_REWRITE_SECONDS, allowance.seconds)
            with suppress(BrainDown, BrainDeclined):
                return loop.again(fitted, request, correction, seconds) or text
            return text

        if slips := kit.identity.banned_phrases_in(text):
            turn.uses["slip"] += 1
            text = again(kit.prompt("rewrite", phrases="; ".join(slips)))
            request = replace(request, steps=(*request.steps[:-1], Reply(text)))
        return checked(turn, text, again).followed_by(kit.linked(" ".join(remarks)))

    def wake(self, reason: str) -> None:
        """Run a wake-up's turn. Its final text goes nowhere: speaking unprompted is a tool."""
        turn = self._turn
        briefing = Briefing(turn, reason, self.evidence_for(reason), wants_facts=False)
        woken = turn.kit.prompt(
            "woken", text=turn.wrap_untrusted(reason) if not turn.first_hand else reason
        )
        fitted = self._fitted(turn, reason, briefing)
        self._converse(fitted, woken, briefing, names_for(User.WAKE_UP), self._allowance())

    def _converse(
        self,
        model: Model,
        text: str,
        briefing: Briefing | None,
        tools: Sequence[str],
        allowance: loop.Allowance,
    ) -> tuple[str, Request]:
        turn = self._turn
        steps = context.steps(turn, self._thread, text, briefing.text if briefing else "")
        toolbox = Toolbox(turn, tools, self._owners_words())
        effort: Effort = "medium" if tools else "low"
        request = Request(
            turn.kit.identity.prompt(self._rules), steps, toolbox.specs, effort=effort
        )

        def wants_words() -> bool:
            return bool(turn.asked) and not turn.receipts

        return loop.converse(model, request, toolbox.run, allowance, wants_words)

    def _owners_words(self) -> OwnersWords:
        asked = self._turn.asked
        said = context.owners_own(self._thread, asked)
        carry_out = self._carry_out if requests.may_hold_one(asked) else None
        return OwnersWords("\n".join(said), carry_out)

    def _carry_out(self, used: Collection[str]) -> list[tuple[Tool, Result]]:
        """Do what the message asks for in a turn of its own, which is shown no outside text."""
        kit, asked = self._turn.kit, self._turn.asked
        given = self._turn.given | requests.addresses_in(asked)
        turn = replace(self._turn, outside=False, first_hand=True, given=given)
        toolbox, done = Toolbox(turn, [one for one in FOR_A_REQUEST if one not in used]), []

        def run(call: Call) -> Result:
            result = toolbox.run(call)
            if not result.failed:
                done.append((TOOLS[call.name], result))
            return result

        steps = context.steps(turn, self._thread, asked, kit.prompt("only_the_request"))
        request = Request(kit.identity.prompt(self._rules), steps, toolbox.specs, effort="low")
        allowance = loop.Allowance.of(_REQUEST_STEPS, kit.vault.settings.turn_seconds)
        with suppress(BrainDown, BrainDeclined), replay.apart(lambda: turn.outside):
            loop.converse(self._fitted(turn, asked, None), request, run, allowance, lambda: False)
        return done

    @property
    def _rules(self) -> str:
        kit = self._turn.kit
        return f"{kit.prompt('rules')}\n- {kit.prompt('how_to_cite')}"

    def _allowance(self) -> loop.Allowance:
        settings = self._turn.kit.vault.settings
        return loop.Allowance.of(settings.turn_steps, settings.turn_seconds)

    def _fitted(self, turn: Turn, text: str, briefing: Briefing | None) -> Fitted:
        recall = partial(context.recalled_from, turn, text)
        return Fitted(self._model, turn.kit, self._rules, recall=recall, evidence=briefing)
