"""One turn: a saved message is recorded, answered and remembered."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from vaultagent.brain import loop, replay
from vaultagent.brain.errors import BrainDeclined, BrainDown
from vaultagent.brain.model import Effort, Model, Models, Request
from vaultagent.core import limits
from vaultagent.core.wording import Message
from vaultagent.library.captures.find_links import links_in
from vaultagent.mind.agenda.schedule import Unclear
from vaultagent.mind.memory.store import Origin, parts_of
from vaultagent.mind.messages.conversations import ConversationLog, Utterance
from vaultagent.mind.messages.outbox import Delivery
from vaultagent.mind.messages.unanswered import TERMINAL, WAKE_UP, OwnerMessage, Unanswered
from vaultagent.mind.talk import appraise, context, routing, without_model
from vaultagent.mind.talk.routing import Route
from vaultagent.mind.tools.registry import Toolbox, names_for
from vaultagent.mind.tools.tool import User
from vaultagent.mind.turn.citations import Cited, cited, differences
from vaultagent.mind.turn.fitting import Fitted
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import shortened
from vaultagent.vault.layout import CONVERSATIONS, STATE
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note, number

_MOST_ATTEMPTS = 3
_REWRITE_SECONDS = 30
_GIST_CHARACTERS = 170
_CLAIM = re.compile(
    r"(?i)\b(?:I(?:['’]ve| have)? (?:just )?(?:saved|scheduled|updated|recorded"
    r"|set (?:a|the|your) reminder)"
    r"|I['’]ll remind you|(?:he|queda) (?:guardado|anotado|apuntado|programado|actualizado)"
    r"|te lo recordaré)\b"
)


@dataclass
class Conversation:
    _kit: Kit
    _models: Models | None
    _unanswered: Unanswered
    _conversations: ConversationLog
    _add_task: Callable[[str, str, datetime], str]
    _one_at_a_time: threading.Lock = field(default_factory=threading.Lock)

    def answer(self, key: str, in_person: bool) -> str:
        """The reply. Unless the owner is waiting for it `in_person`, it goes to the outbox."""
        with self._one_at_a_time, self._kit.writer.working_on("turn", key), replay.of(key):
            incoming = next((one for one in self._unanswered.waiting() if one.key == key), None)
            may_be_answered = incoming is None or incoming.attempts or incoming.reference.about
            earlier = self._conversations.reply(key) if may_be_answered else None
            text = earlier.text if earlier else ""
            if incoming and not earlier:
                self._unanswered.begin(incoming)
                self._kit.index.look_for_private()
                woken = incoming.channel == WAKE_UP
                text = self._wake(incoming) if woken else self._reply(incoming, in_person)
            if incoming:
                self._unanswered.finish(incoming)
            return text

    def _reply(self, incoming: OwnerMessage, in_person: bool) -> str:
        kit, thread = self._kit, self._thread(incoming)
        pasted, reference = routing.is_pasted(incoming.text), incoming.reference
        said = incoming.text
        if (recording := reference.recording) and markdown.can_link(recording):
            said += f" {markdown.wikilink(recording, label='🎙')}"
        mark, filed = "f" if pasted else "m", kit.owner_time.filed(incoming.sent)
        self._conversations.add(mark, incoming.key, incoming.channel, said, filed)
        owners = [line.text for line in thread if line.by_owner and not context.is_outside(line)]
        owners += [] if pasted else [incoming.text]
        given = frozenset(url for text in owners for url in links_in(text))
        sent = kit.owner_time.sent(incoming.sent)
        turn = Turn(kit, incoming.key, incoming.text, given, pasted, sent=sent)
        turn.about, turn.quoted = reference.about, reference.quoted
        # After a crash, the rules appraise it, so that the model is not paid twice.
        model = self._models.background if self._models and not incoming.attempts else None
        earlier = [line.text for line in thread]
        felt = None if pasted else appraise.appraised(kit, incoming.text, earlier, model)
        kit.inner_state.record_receipt(incoming.key, "exchange", felt=felt)
        route, answer = self._think(turn, incoming, thread)
        reply = kit.cited(answer)
        if route != "capture" and not kit.notes.is_private(CONVERSATIONS):
            self._keep_episode(turn, incoming.text, reply.text)
        reply = reply.followed_by(_receipts(turn, answer))
        if in_person:  # a chat gets a proposal in a message of its own
            reply = reply.followed_by(differences(turn.receipts))
        for fault in kit.notes.faults:
            why = fault.render(kit.language)
            reply = reply.followed_by(Cited(why, inert_line(why)))
        if in_person:
            mark = "x" if turn.outside else "r"
            self._conversations.add(mark, turn.key, incoming.channel, reply.markdown)
        else:
            heard = shortened(without_markup(incoming.text), 300) if recording else ""
            channel = "" if incoming.channel == TERMINAL else incoming.channel
            delivery = Delivery(channel, heard=heard)
            title = shortened(incoming.text, 60)
            kit.outbox.tell(title, reply.markdown, turn.key, turn.outside, delivery)
        self._count(turn)
        return reply.text

    def _think(
        self, turn: Turn, incoming: OwnerMessage, thread: list[Utterance]
    ) -> tuple[Route, str]:
        text, language = incoming.text, self._kit.language
        if len(text) > limits.MESSAGE_CHARACTERS:
            return "capture", self._kit.say("talk.too_long", limit=limits.MESSAGE_CHARACTERS)
        models = self._models if incoming.attempts < _MOST_ATTEMPTS else None
        route = routing.by_rule(text)
        if turn.about and route is None and routing.reminder_in(text) is None:
            route = "full"
        if route != "task" and not turn.about:
            without_model.capture_links(turn, text)
        lack = Message("talk.gave_up" if self._models else "talk.no_model")
        try:
            if route not in ("full", "task") and without_model.remind(turn, text, thread):
                return "short", ""
        except Unclear as unclear:
            if not models or unclear.message.key not in ("when.missing", "when.doubtful"):
                return "short", unclear.message.render(language)
            route = "full"  # the model may follow what the rules could not
        try:
            if models:
                route = route or routing.by_model(models.background, text, language)
            if models and route in ("short", "full"):
                answer = self._speak(turn, models.main, thread, text, route == "full")
                without_model.remind_if_slipped(turn, text)
                return route, answer
        except (BrainDown, BrainDeclined) as failure:
            lack = Message("talk.model_failed", reason=failure.message)
            if turn.uses:  # what was done stands, and doing more without the model could repeat it
                without_model.remind_if_slipped(turn, text)
                return "full", lack.render(language)
        return self._answer_without_model(turn, route, text, thread, lack)

    def _answer_without_model(
        self, turn: Turn, route: Route | None, text: str, thread: list[Utterance], lack: Message
    ) -> tuple[Route, str]:
        language = self._kit.language
        if route == "task":
            words = routing.after_opening(text, "task") or text
            path = self._add_task(words, turn.key, self._kit.owner_time.sent(turn.sent))
            turn.add_receipt("did.task", link=markdown.wikilink(path))
            return route, ""
        try:
            if route == "full" and without_model.remind(turn, text, thread):
                return "short", ""
        except Unclear as unclear:
            return "short", unclear.message.render(language)
        if route == "full":
            return route, f"{lack.render(language)} {without_model.quoted_passages(turn, text)}"
        if route == "short":
            return route, lack.render(language)
        kept = routing.after_opening(text, "keep") or text
        origin: Origin = "outside" if routing.is_pasted(text) else "owner"
        link = self._kit.episodes.keep(kept, origin, turn.key)
        turn.add_receipt("did.remembered", link=link)
        return "capture", "" if route else lack.render(language)

    def _speak(
        self, turn: Turn, model: Model, thread: list[Utterance], text: str, full: bool
    ) -> str:
        fitted = self._fitted(turn, model, text)
        text, request, allowance = self._converse(turn, fitted, thread, text, full)
        if not text and not turn.receipts:
            text = self._kit.say("talk.no_words")
        remark = " ".join(fitted.remarks("overlong.message"))
        if slips := self._kit.identity.banned_phrases_in(text):
            turn.uses["slip"] += 1
            correction = self._kit.prompt("rewrite", phrases="; ".join(slips))
            with suppress(BrainDown, BrainDeclined):
                seconds = max(_REWRITE_SECONDS, allowance.seconds)
                text = loop.again(fitted, request, correction, seconds) or text
        return f"{text}\n\n{remark}".strip()

    def _fitted(self, turn: Turn, model: Model, text: str) -> Fitted:
        return Fitted(model, self._kit, rules="", recall=partial(context.recalled_from, turn, text))

    def _converse(
        self, turn: Turn, model: Model, thread: list[Utterance], text: str, full: bool
    ) -> tuple[str, Request, loop.Allowance]:
        settings = self._kit.vault.settings
        allowance = loop.Allowance.of(settings.turn_steps, settings.turn_seconds)
        user = User.CONVERSATION if turn.asked else User.WAKE_UP
        toolbox = Toolbox(turn, names_for(user) if full else ())
        steps = context.steps(turn, thread, text, recall=full)
        effort: Effort = "medium" if full else "low"
        request = Request(self._kit.identity.prompt(), steps, toolbox.specs, effort=effort)

        def wants_words() -> bool:
            return bool(turn.asked) and not turn.receipts

        return *loop.converse(model, request, toolbox.run, allowance, wants_words), allowance

    def _wake(self, incoming: OwnerMessage) -> str:
        """Run a wake-up's turn. Its final text goes nowhere: speaking unprompted is a tool."""
        kit, turn = self._kit, Turn(self._kit, incoming.key)
        reason = turn.wrap_untrusted(incoming.text) if incoming.outside else incoming.text
        try:
            if not self._models or incoming.attempts >= _MOST_ATTEMPTS:
                raise BrainDown(Message("brain.none"))
            woken = kit.prompt("woken", text=reason)
            fitted = self._fitted(turn, self._models.main, incoming.text)
            self._converse(turn, fitted, self._thread(incoming), woken, full=True)
        except (BrainDown, BrainDeclined) as failure:
            told = kit.say("talk.slept_through", text=incoming.text, reason=failure.message)
            kit.outbox.tell(incoming.text, inert_line(told), incoming.key, incoming.outside)
        return ""

    def _thread(self, incoming: OwnerMessage) -> list[Utterance]:
        return self._conversations.thread(context.THREAD_LINES, but_for=incoming.key)

    def _keep_episode(self, turn: Turn, text: str, reply: str) -> None:
        """An answer that drew on outside text is left out, so that the episode stays first-hand."""
        language, asked = self._kit.language, routing.is_question(text)
        reply = reply or " ".join(receipt.render(language) for receipt in turn.receipts)
        # Quoted passages are in the vault already, and a copy would compete with them.
        key = "episode.looked_up" if turn.outside or "\n> " in reply else "episode.exchange"
        origin: Origin = "question" if asked else "conversation"
        *earlier, last = parts_of(text)
        if routing.is_pasted(text):  # it is never recalled, and the conversation has all of it
            origin, earlier, last = "outside", [], shortened(text, _GIST_CHARACTERS)
        parts = [self._kit.say("episode.said", said=part) for part in earlier]
        parts.append(self._kit.say(key, said=last, reply=shortened(reply, _GIST_CHARACTERS)))
        self._kit.episodes.keep_parts(parts, origin, turn.key)

    def _count(self, turn: Turn) -> None:
        now = self._kit.owner_time.stored()

        def counted(state: Note) -> str:
            slips = int(number(state, "agent_slips")) + turn.uses["slip"]
            changes: dict[str, properties.Value | None] = {
                "agent_born": state.get("agent_born") or now,
                "agent_turns": int(number(state, "agent_turns")) + 1,
                "agent_last_exchange": now,
                "agent_slips": slips or None,
            }
            return state.text if state.problem else properties.splice(state.text, changes)

        self._kit.writer.edit(STATE, counted, turn.key)


def _receipts(turn: Turn, said: str) -> Cited:
    """What was really done, whatever the reply says. Links in these are the engine's own."""
    language = turn.kit.language
    lines = [receipt.render(language) for receipt in turn.receipts]
    if not lines and _CLAIM.search(said):
        lines = [turn.kit.say("did.nothing")]
    text = "\n".join(f"✓ {line}" if turn.receipts else line for line in dict.fromkeys(lines))
    return cited(text, turn.kit.written, language)
