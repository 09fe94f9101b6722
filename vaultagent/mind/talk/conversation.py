"""One turn: a saved message is recorded, answered and remembered."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import PurePosixPath

from vaultagent.brain import replay
from vaultagent.brain.errors import BrainDeclined, BrainDown
from vaultagent.brain.model import Models
from vaultagent.core import limits
from vaultagent.core.wording import Message
from vaultagent.library.captures.find_links import links_in
from vaultagent.mind.agenda.schedule import Unclear
from vaultagent.mind.memory.store import Origin, parts_of
from vaultagent.mind.messages.conversations import ConversationLog, Utterance
from vaultagent.mind.messages.outbox import Delivery
from vaultagent.mind.messages.unanswered import TERMINAL, WAKE_UP, OwnerMessage, Unanswered
from vaultagent.mind.talk import (
    appraise,
    asking,
    context,
    follow_ups,
    quoting,
    requests,
    routing,
    without_model,
)
from vaultagent.mind.talk.evidence import Found
from vaultagent.mind.talk.routing import Route
from vaultagent.mind.talk.speaking import Speaker
from vaultagent.mind.turn import kept_answers
from vaultagent.mind.turn.citations import Cited, cited, differences
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import shortened
from vaultagent.vault.layout import CONVERSATIONS, STATE
from vaultagent.vault.markup import markdown, properties, titles
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.markup.stretches import unescaped
from vaultagent.vault.note import Note, number

_MOST_ATTEMPTS = 3
_GIST_CHARACTERS, _ANSWER_CHARACTERS = 170, 500
_NAMED_SOURCES = 4
_SILENCE = Cited("", "")
_CITATION = re.compile(r" ?\(?\[\[[^\[\]\n]*#[^\[\]\n]*\]\]\)?")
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
            text = titles.as_titles(earlier.text) if earlier else ""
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
        owners = context.owners_own(thread, incoming.text)
        given = frozenset(url for text in owners for url in links_in(text))
        sent = kit.owner_time.sent(incoming.sent)
        turn = Turn(kit, incoming.key, incoming.text, given, pasted, sent=sent)
        turn.about, turn.quoted = reference.about, reference.quoted
        keeps_answer = kept_answers.is_asked(incoming.text)
        # After a crash, the rules appraise it, so that the model is not paid twice.
        model = self._models.background if self._models and not incoming.attempts else None
        model = None if keeps_answer else model
        earlier = [line.text for line in thread]
        felt = None if pasted else appraise.appraised(kit, incoming.text, earlier, model)
        kit.inner_state.record_receipt(incoming.key, "exchange", felt=felt)
        route: Route
        if keeps_answer:
            route, reply = "capture", kit.linked(kept_answers.keep(turn, self._conversations))
        else:
            # After a crash the evidence may differ, and a page's calls must not come back as clean.
            with replay.apart(lambda: turn.outside):
                route, reply = self._think(turn, incoming, thread)
        if route != "capture" and not kit.notes.is_private(CONVERSATIONS):
            self._keep_episode(turn, route, reply)
        reply = reply.followed_by(_receipts(turn, reply.text))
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
    ) -> tuple[Route, Cited]:
        text = incoming.text
        if len(text) > limits.MESSAGE_CHARACTERS:
            return "capture", self._told(Message("talk.too_long", limit=limits.MESSAGE_CHARACTERS))
        models = self._models if incoming.attempts < _MOST_ATTEMPTS else None
        route = _by_rule(turn, thread)
        if route != "task" and not turn.about:
            without_model.capture_links(turn, text)
        lack = Message("talk.gave_up" if self._models else "talk.no_model")
        try:
            if route not in ("full", "task") and without_model.remind(turn, text, thread):
                return "short", _SILENCE
        except Unclear as unclear:
            if not models or unclear.message.key not in ("when.missing", "when.doubtful"):
                return "short", self._told(unclear.message)
            route = "full"  # the model may follow what the rules could not
        try:
            if models:
                route, reply = self._with_model(turn, route, thread, models)
                if reply:
                    without_model.remind_if_slipped(turn, text)
                    return route, reply
        except (BrainDown, BrainDeclined) as failure:
            lack = Message("talk.model_failed", reason=failure.message)
            if turn.uses:  # what was done stands, and doing more without the model could repeat it
                without_model.remind_if_slipped(turn, text)
                return "full", self._told(lack)
        turn.first_hand = False
        return self._without_model(turn, route, thread, lack)

    def _with_model(
        self, turn: Turn, route: Route | None, thread: list[Utterance], models: Models
    ) -> tuple[Route, Cited | None]:
        """No reply, if the message is only to be kept or to become a task."""
        text, speaker = turn.asked, Speaker(turn, models.main, thread)
        is_kept = routing.after_opening(text, "keep") and route == "capture"
        means_the_quoted = (turn.about or turn.quoted) and follow_ups.refers_back(text)
        if requests.is_plain(text) and not (is_kept or means_the_quoted):
            turn.first_hand, route = True, "full"
            turn.given |= requests.addresses_in(text)
        if route:
            found = speaker.evidence_for(text) if route == "full" else None
            return route, speaker.reply(found) if route in ("short", "full") else None
        if (route := routing.by_model(models.background, text, self._kit.language)) == "task":
            return route, None
        # A small model often sorts wrongly, so what may be a question is answered from a source.
        found = speaker.evidence_for(text) if route == "full" or asking.may_ask(text) else None
        if found and (route == "full" or found.passages):
            turn.first_hand = _only_tells_of_owner(turn, found)
            reply = speaker.reply(found)
            if route == "capture" and not turn.receipts:
                self._keep(turn)
                return route, reply
            return "full", reply
        return route, speaker.reply(None) if route == "short" else None

    def _without_model(
        self, turn: Turn, route: Route | None, thread: list[Utterance], lack: Message
    ) -> tuple[Route, Cited]:
        text = turn.asked
        if route == "task":
            words = routing.after_opening(text, "task") or text
            path = self._add_task(words, turn.key, self._kit.owner_time.sent(turn.sent))
            turn.add_receipt("did.task", link=markdown.wikilink(path))
            return route, _SILENCE
        try:
            own = without_model.in_owners_words(turn)
            if route == "full" and without_model.remind(own, text, thread):
                return "short", _SILENCE
        except Unclear as unclear:
            return "short", self._told(unclear.message)
        if route == "short":
            return route, self._told(lack)
        if route == "full" or (route is None and asking.are_keywords(text)):
            hits = quoting.passages_for(turn, text, thread)
            if route or quoting.has_a_source(hits):
                if not (route or quoting.have_all_words(hits, text)):  # it may be a thought
                    self._keep(turn)
                why = Message("talk.only_quoted") if lack.key == "talk.no_model" else lack
                reply = quoting.answer(turn, text, hits)
                if hits or why is lack:
                    reply = reply.followed_by(self._told(why))
                return "full" if route or not turn.receipts else "capture", reply
        self._keep(turn)
        return "capture", _SILENCE if route else self._told(lack)

    def _keep(self, turn: Turn) -> None:
        kept = routing.after_opening(turn.asked, "keep") or turn.asked
        origin: Origin = "passed_on" if routing.is_pasted(turn.asked) else "owner"
        turn.add_receipt("did.remembered", link=self._kit.episodes.keep(kept, origin, turn.key))

    def _told(self, message: Message) -> Cited:
        return self._kit.linked(message.render(self._kit.language))

    def _wake(self, incoming: OwnerMessage) -> str:
        """One that was set after outside text may do no more than the turn that set it."""
        kit, outside = self._kit, incoming.outside
        turn = Turn(kit, incoming.key, outside=outside, first_hand=not outside)
        try:
            if not self._models or incoming.attempts >= _MOST_ATTEMPTS:
                raise BrainDown(Message("brain.none"))
            with replay.apart(lambda: turn.outside):
                Speaker(turn, self._models.main, self._thread(incoming)).wake(incoming.text)
        except (BrainDown, BrainDeclined) as failure:
            told = kit.say("talk.slept_through", text=incoming.text, reason=failure.message)
            kit.outbox.tell(incoming.text, inert_line(told), incoming.key, incoming.outside)
        return ""

    def _thread(self, incoming: OwnerMessage) -> list[Utterance]:
        return self._conversations.thread(context.THREAD_LINES, but_for=incoming.key)

    def _keep_episode(self, turn: Turn, route: Route, reply: Cited) -> None:
        """An answer that drew on outside text is kept apart from the owner's own words."""
        kit, text = self._kit, turn.asked
        told = reply.text or " ".join(one.render(kit.language) for one in turn.receipts)
        # Quoted passages are in the vault already, and a copy would compete with them.
        only_quotes = told.startswith((kit.say("talk.closest"), kit.say("talk.nothing_found")))
        key = "episode.looked_up" if turn.outside or only_quotes else "episode.exchange"
        key = "episode.said" if turn.outside and route == "short" else key
        is_asked = routing.is_question(text) or routing.is_lookup(text)
        origin: Origin = "question" if is_asked else "conversation"
        *earlier, last = parts_of(text)
        pasted = routing.is_pasted(text)
        if pasted:  # the conversation has all of it
            origin, earlier, last = "outside", [], shortened(text, _GIST_CHARACTERS)
        parts = [kit.say("episode.said", said=part) for part in earlier]
        parts.append(kit.say(key, said=last, reply=shortened(told, _GIST_CHARACTERS)))
        is_answer = turn.outside and route == "full" and reply.text and not only_quotes
        if not (pasted and is_answer):
            kit.episodes.keep_parts(parts, origin, turn.key)
        if is_answer:
            kit.episodes.keep_parts([_gist(turn, reply)], "answer", turn.key)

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


def _by_rule(turn: Turn, thread: list[Utterance]) -> Route | None:
    text = turn.asked
    if (route := routing.by_rule(text)) or routing.reminder_in(text) is not None:
        return route
    goes_on = follow_ups.only_goes_on(text) and follow_ups.earlier_in(thread).answers
    return "full" if turn.about or goes_on else None


def _only_tells_of_owner(turn: Turn, found: Found) -> bool:
    """Whether a message is a fact of the owner's life, on which no outside text bears."""
    if not requests.tells_of_owner(turn.asked) or found.follows or turn.quoted:
        return False
    is_near = any(hit.outside for hit in (*found.passages, *found.memories))
    return not (is_near or found.named or found.listing)


def _gist(turn: Turn, reply: Cited) -> str:
    """A question, the start of its answer, and the names of the notes that this cited."""
    kit, words = turn.kit, without_markup(_CITATION.sub("", reply.markdown))
    said, told = shortened(turn.asked, _GIST_CHARACTERS), shortened(words, _ANSWER_CHARACTERS)
    gist = kit.say("episode.answer", said=said, reply=told)
    names = "; ".join(PurePosixPath(path).stem for path in reply.paths[:_NAMED_SOURCES])
    return f"{gist} {kit.say('episode.sources', names=names)}" if names else gist


def _receipts(turn: Turn, said: str) -> Cited:
    """What was really done, whatever the reply says. Links in these are the engine's own."""
    language = turn.kit.language
    lines = [receipt.render(language) for receipt in turn.receipts]
    if not lines and _CLAIM.search(said):
        lines = [turn.kit.say("did.nothing")]
    text = "\n".join(f"✓ {line}" if turn.receipts else line for line in dict.fromkeys(lines))
    # A terminal gets the links too, since `forget` takes a memory by the id in one.
    return replace(cited(text, turn.kit.written, language), text=unescaped(text))
