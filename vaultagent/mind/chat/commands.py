"""The commands of a chat. None calls a model, but for the plugin's beat and sleep."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from vaultagent.channels.interface import MENU, OBSIDIAN
from vaultagent.core.wording import say
from vaultagent.library.captures.find_links import links_in
from vaultagent.mind.agenda.schedule import Unclear
from vaultagent.mind.character.inner_state import need_name, restore_state
from vaultagent.mind.chat.arrivals import SavedArrival
from vaultagent.mind.chat.awaited import AwaitedSources
from vaultagent.mind.chat.buttons import Buttons
from vaultagent.mind.messages import quiet_hours
from vaultagent.mind.messages.conversations import ConversationLog
from vaultagent.mind.talk import routing
from vaultagent.mind.turn.kit import Kit
from vaultagent.search.filters import Filters
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import shortened
from vaultagent.text.time_phrases import folded
from vaultagent.vault import names
from vaultagent.vault.layout import IDENTITY, SEEDS
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.inert import inert_line, link_or_name

_COMMAND = re.compile(r"/([A-Za-z_]+)(?:@\w+)?(?:\s+(.*))?", re.DOTALL)
_NEED_WORDS = ("search", "task", "seed", "remember")
_NEVER_MIND = re.compile(r"\W*(?:cancel\w*|never ?mind|no(?:thing)?|nada|dejalo|olvidalo)\W*")
_ANSWER_WITHIN = timedelta(minutes=5)
_HITS = 5
_QUIET = timedelta(hours=8)


@dataclass(frozen=True)
class Command:
    name: str
    words: str


class Commands:
    def __init__(
        self,
        kit: Kit,
        record: ConversationLog,
        awaited_sources: AwaitedSources,
        buttons: Buttons,
        add_task: Callable[[str, str, datetime], str],
        vitals: Callable[[], dict[str, Any]],
        on_demand: Callable[[str], str],
    ) -> None:
        self._kit = kit
        self._record = record
        self._awaited_sources = awaited_sources
        self._buttons = buttons
        self._add_task = add_task
        self._vitals = vitals
        self._on_demand = on_demand

    def meant_by(self, saved: SavedArrival) -> Command | None:
        """A tap on the menu sends a command with no words, so those may come next."""
        if found := _COMMAND.fullmatch(saved.text):
            return Command(found[1].lower(), (found[2] or "").strip())
        lines = [
            line for line in self._record.recent(10) if line.by_owner and line.key != saved.key
        ]
        if not lines or self._kit.owner_time.wall(saved.sent) - lines[-1].wall > _ANSWER_WITHIN:
            return None
        last = _COMMAND.fullmatch(lines[-1].text)
        name = last[1].lower() if last and not last[2] and lines[-1].mark == "m" else ""
        if name not in _NEED_WORDS or routing.reminder_in(saved.text) is not None:
            return None
        if _NEVER_MIND.fullmatch(folded(saved.text)):
            return Command("cancel", "")
        return Command(name, saved.text) if name == "task" or not links_in(saved.text) else None

    def run(self, command: Command, saved: SavedArrival) -> None:
        name, words, language = command.name, command.words, self._kit.language
        gist = ""
        if name in _NEED_WORDS and not words:
            text = say(f"ask.{name}", language)
        elif name == "search":
            text, gist = self._search(words), say("chat.searched", language)
        elif name in ("task", "seed", "remember"):
            text = self._write(
                name, f"{words} {link_or_name(saved.about)}" if saved.about else words, saved
            )
        elif name == "cancel":
            text = say("chat.cancelled", language)
        elif name == "status":
            text = self._status()
        elif name == "quiet":
            text = self._quiet(words, saved)
        elif is_on_demand(saved):
            text = gist = self._on_demand(name)
        elif name in self._buttons.actions:
            text = self._buttons.press(name, words, saved)
        else:
            menu = markdown.listing([f"/{one}: {say(f'menu.{one}', language)}" for one in MENU])
            lead = "chat.help" if name in ("help", "start") else "chat.no_command"
            text, gist = f"{say(lead, language)}\n\n{menu}", say("chat.helped", language)
        if text:
            self._awaited_sources.answer(saved, text, gist=gist)

    def _write(self, name: str, words: str, saved: SavedArrival) -> str:
        kit, key, pasted = self._kit, saved.key, routing.is_pasted(words)
        if name == "task":
            path = self._add_task(words, key, saved.sent)
            return say("did.task", kit.language, link=link_or_name(path))
        if name == "remember":
            link = kit.episodes.keep(words, "outside" if pasted else "owner", key)
            return say("did.remembered", kit.language, link=link)
        text = properties.compose(
            {"agent_id": key, "agent_origin": "outside" if pasted else None}, f"{words}\n"
        )
        name = names.safe_name(shortened(without_markup(words), 60).rstrip("…"))
        path = kit.writer.create_numbered(
            f"{SEEDS}/{name}.md",
            text,
            key,
            is_own=lambda path: (there := kit.vault.read(path)) and there.get("agent_id") == key,
        )
        return say("did.planted", kit.language, link=link_or_name(path))

    def _search(self, query: str) -> str:
        self._kit.index.catch_up(lambda _: None, patience=5)
        hits = self._kit.index.find(query, Filters(without=(IDENTITY,)), 6 * _HITS)
        best: dict[str, str] = {}
        for hit in hits:
            asked = "/search" in hit.text or hit.text.endswith(f"): {query}")
            if hit.kind != "canvas" and not (asked and hit.kind == "conversation"):
                words = markdown.literal(shortened(without_markup(hit.text), 280))
                day = "" if hit.date in hit.path else f" · {hit.date}"
                best.setdefault(hit.path, f"**{link_or_name(hit.path)}**{day}\n{words}")
        return "\n\n".join(list(best.values())[:_HITS]) or say("search.nothing", self._kit.language)

    def _status(self) -> str:
        kit, vitals = self._kit, self._vitals()
        language = kit.language
        counts = (
            f"{n} {say(f'state.{name}', language)}" for name, n in vitals["queue"].items() if n
        )
        levels = (f"{need_name(name, language)} {n:.1f}" for name, n in vitals["needs"].items())
        tasks = vitals["tasks"]["open"] + vitals["tasks"]["working"]
        lines = [
            say("chat.mood", language, mood=vitals["mood"], needs=", ".join(levels)),
            say("chat.brain", language, name=kit.brain_name()),
            say(
                "status.queue", language, counts=", ".join(counts) or say("status.empty", language)
            ),
            say("chat.open", language, tasks=tasks, proposals=vitals["proposals"]),
        ]
        if kit.brain_name() != "offline":
            lines.append(say("status.spend", language, **vitals["spend"]))
        if until := quiet_hours.asked_until(kit.vault, kit.owner_time):
            lines.append(
                say("chat.quiet", language, time=kit.owner_time.formatted(until, language))
            )
        return "\n".join(map(inert_line, lines))

    def _quiet(self, words: str, saved: SavedArrival) -> str:
        kit, words, key = self._kit, words.lower(), saved.key
        if words in ("off", "no", "0", "stop", "fin"):
            quiet_hours.ask_until(kit.writer, "", key)
            return say("chat.not_quiet", kit.language)
        until = saved.sent + _QUIET
        if words:
            try:
                until = kit.agenda.understand(_as_a_time(words), sent=saved.sent)[0].first
            except Unclear as unclear:
                either = unclear.message.key == "when.either"
                return (
                    inert_line(unclear.message.render(kit.language))
                    if either
                    else say("ask.quiet", kit.language)
                )
        restore_state(kit.vault, kit.writer, kit.owner_time)
        quiet_hours.ask_until(kit.writer, kit.owner_time.stored(until), key)
        time = kit.owner_time.formatted(until, kit.language)
        return (
            f"{say('chat.quiet', kit.language, time=time)} {say('chat.hint_quiet', kit.language)}"
        )


def is_on_demand(saved: SavedArrival) -> bool:
    """Not from a phone, since what a beat says of itself may name any note."""
    return saved.channel == OBSIDIAN and saved.text in ("/beat", "/sleep")


def _as_a_time(words: str) -> str:
    """From "2h", "for two hours" or "until 8" to what the agenda reads."""
    if short := re.fullmatch(
        r"(?:(\d{1,3}) ?d)?(?:(\d{1,4})(?: ?h|$))? ?(?:(\d{1,4}) ?m?)?", words
    ):
        days, hours, minutes = (int(part or 0) for part in short.groups())
        return f"in {(24 * days + hours) * 60 + minutes} minutes"
    if end := re.match(r"(?:until|till|hasta) (?=(las? )|(\d)|)", words):
        return ("a " if end[1] else "at " if end[2] else "") + words[end.end() :]
    length = re.sub(r"^(?:for|durante|por) ", "", words)
    return f"{'en' if re.search('hora|minuto|d[ií]a|semana', length) else 'in'} {length}"
