"""The commands of a chat, listed in COMMANDS. Only the plugin's beat and sleep call a model."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Literal

from vaultagent.channels.interface import OBSIDIAN
from vaultagent.core.progress import ignore_progress
from vaultagent.core.wording import Message
from vaultagent.library.captures.find_links import links_in
from vaultagent.mind.agenda.schedule import Unclear
from vaultagent.mind.character.inner_state import need_name, restore_state
from vaultagent.mind.chat.arrivals import SavedArrival
from vaultagent.mind.chat.awaited import AwaitedSources
from vaultagent.mind.chat.buttons import BUTTONS, Buttons
from vaultagent.mind.memory.store import Origin
from vaultagent.mind.messages import quiet_hours
from vaultagent.mind.messages.conversations import ConversationLog
from vaultagent.mind.talk import routing
from vaultagent.mind.turn import kept_answers
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.search.filters import Filters
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import shortened
from vaultagent.text.time_phrases import folded
from vaultagent.vault import names
from vaultagent.vault.layout import IDENTITY, SEEDS
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.inert import inert_line, link_or_name

_COMMAND = re.compile(r"/([A-Za-z_]+)(?:@\w+)?(?:\s+(.*))?", re.DOTALL)
_KEY = re.compile(r"[0-9a-f]{12}\w*")
_NEVER_MIND = re.compile(r"\W*(?:cancel\w*|never ?mind|no(?:thing)?|nada|dejalo|olvidalo)\W*")
_SHORT_LENGTH = re.compile(r"(?:(\d{1,3}) ?d)?(?:(\d{1,4})(?: ?h|$))? ?(?:(\d{1,4}) ?m?)?")
_ANSWER_WITHIN = timedelta(minutes=5)
_HITS = 5
_QUIET = timedelta(hours=8)


@dataclass(frozen=True)
class Command:
    """A command as the owner gave it."""

    name: str
    words: str

    @property
    def rule(self) -> "CommandRule":
        return COMMANDS.get(self.name, _UNKNOWN)


@dataclass(frozen=True)
class CommandRule:
    """A row of COMMANDS. `run` takes the words and their message, and returns the answer."""

    run: Callable[["Commands", str, SavedArrival], str]
    on_menu: bool = True  # with the sentence menu.<name>
    needs_words: bool = False  # given none, it asks for them with the sentence ask.<name>
    gist: str = ""  # the sentence that the conversation keeps in place of a long answer
    # Whether links in the words go to the library as well, or are the command's own to deal with.
    links: Literal["captured", "own"] | None = None


@dataclass
class Commands:
    _kit: Kit
    _conversations: ConversationLog
    _awaited_sources: AwaitedSources
    _buttons: Buttons
    _add_task: Callable[[str, str, datetime], str]
    _vitals: Callable[[], dict[str, Any]]
    _on_demand: Callable[[str], str]

    def meant_by(self, saved: SavedArrival) -> Command | None:
        """The command that a message gives, or whose words it is: a tap on the menu sends none."""
        if found := _COMMAND.fullmatch(saved.text):
            return Command(found[1].lower(), (found[2] or "").strip())
        recent = self._conversations.recent(10)
        lines = [one for one in recent if one.by_owner and one.key != saved.key]
        if not lines or self._kit.owner_time.wall(saved.sent) - lines[-1].wall > _ANSWER_WITHIN:
            return None
        last = _COMMAND.fullmatch(lines[-1].text)
        name = last[1].lower() if last and not last[2] and lines[-1].mark == "m" else ""
        command = Command(name, saved.text)
        if not command.rule.needs_words or routing.reminder_in(saved.text) is not None:
            return None
        if _NEVER_MIND.fullmatch(folded(saved.text)):
            return Command("cancel", "")
        return command if command.rule.links == "own" or not links_in(saved.text) else None

    def run(self, command: Command, saved: SavedArrival) -> None:
        rule, gist = command.rule, ""
        if rule.needs_words and not command.words:
            text = self._kit.say(f"ask.{command.name}")
        elif is_on_demand(saved):
            text = gist = self._on_demand(command.name)
        elif command.name in BUTTONS:
            text = self._buttons.press(command.name, command.words, saved)
        else:
            text = rule.run(self, command.words, saved)
            gist = self._kit.say(rule.gist) if rule.gist else ""
        if text:
            self._awaited_sources.answer(saved, text, gist=gist)

    def help(self, words: str, saved: SavedArrival, lead: str = "chat.help") -> str:
        menu = markdown.listing([f"/{name}: {self._kit.say(f'menu.{name}')}" for name in MENU])
        return f"{self._kit.say(lead)}\n\n{menu}"

    def cancel(self, words: str, saved: SavedArrival) -> str:
        return self._kit.say("chat.cancelled")

    def task(self, words: str, saved: SavedArrival) -> str:
        path = self._add_task(_with_its_note(words, saved), saved.key, saved.sent)
        return self._kit.say("did.task", link=link_or_name(path))

    def remember(self, words: str, saved: SavedArrival) -> str:
        words = _with_its_note(words, saved)
        origin: Origin = "passed_on" if routing.is_pasted(words) else "owner"
        link = self._kit.episodes.keep(words, origin, saved.key)
        return self._kit.say("did.remembered", link=link)

    def keep(self, words: str, saved: SavedArrival) -> str:
        """A button gives the key of its answer. Other words name none, and are passed over."""
        key = words if _KEY.fullmatch(words) else ""
        told = kept_answers.kept(self._kit, self._conversations, saved.key, key, saved.quoted)
        return told.render(self._kit.language)

    def seed(self, words: str, saved: SavedArrival) -> str:
        kit, key, words = self._kit, saved.key, _with_its_note(words, saved)
        vault, origin = unscreened(kit.notes), "outside" if routing.is_pasted(words) else None
        name = names.safe_name(shortened(without_markup(words), 60).rstrip("…"))
        path = kit.writer.create_numbered(
            f"{SEEDS}/{name}.md",
            properties.compose({"agent_id": key, "agent_origin": origin}, f"{words}\n"),
            key,
            is_own=lambda path: (there := vault.read(path)) and there.get("agent_id") == key,
        )
        return kit.say("did.planted", link=link_or_name(path))

    def search(self, query: str, saved: SavedArrival) -> str:
        self._kit.index.catch_up(ignore_progress, patience=5)
        hits = self._kit.index.find(query, Filters(without=(IDENTITY,)), 6 * _HITS)
        best: dict[str, str] = {}
        for hit in hits:
            asked = "/search" in hit.text or hit.text.endswith(f"): {query}")
            if hit.kind != "canvas" and not (asked and hit.kind == "conversation"):
                words = markdown.literal(shortened(without_markup(hit.text), 280))
                day = "" if hit.date in hit.path else f" · {hit.date}"
                best.setdefault(hit.path, f"**{link_or_name(hit.path)}**{day}\n{words}")
        return "\n\n".join(list(best.values())[:_HITS]) or self._kit.say("search.nothing")

    def status(self, words: str, saved: SavedArrival) -> str:
        kit, vitals, language = self._kit, self._vitals(), self._kit.language
        queued = (f"{n} {kit.say(f'state.{name}')}" for name, n in vitals["queue"].items() if n)
        levels = (f"{need_name(name, language)} {n:.1f}" for name, n in vitals["needs"].items())
        tasks = vitals["tasks"]["open"] + vitals["tasks"]["working"]
        lines = [
            Message("chat.mood", mood=vitals["mood"], needs=", ".join(levels)),
            Message("chat.brain", name=kit.brain_name()),
            Message("status.queue", counts=", ".join(queued) or Message("status.empty")),
            Message("chat.open", tasks=tasks, proposals=vitals["proposals"]),
        ]
        if kit.brain_name() != "offline":
            lines.append(Message("status.spend", **vitals["spend"]))
        if until := kit.unprompted.quiet_until():
            lines.append(Message("chat.quiet", time=kit.owner_time.formatted(until, language)))
        return "\n".join(inert_line(line.render(language)) for line in lines)

    def quiet(self, words: str, saved: SavedArrival) -> str:
        kit, words, language = self._kit, words.lower(), self._kit.language
        if words in ("off", "no", "0", "stop", "fin"):
            quiet_hours.ask_until(kit.writer, "", saved.key)
            return self._kit.say("chat.not_quiet")
        until = saved.sent + _QUIET
        if words:
            try:
                until = kit.agenda.understand(_as_a_time(words), sent=saved.sent)[0].first
            except Unclear as unclear:
                if unclear.message.key == "when.either":
                    return inert_line(unclear.message.render(language))
                return self._kit.say("ask.quiet")
        restore_state(kit.vault, kit.writer, kit.owner_time)
        quiet_hours.ask_until(kit.writer, kit.owner_time.stored(until), saved.key)
        time = kit.owner_time.formatted(until, language)
        return f"{self._kit.say('chat.quiet', time=time)} {self._kit.say('chat.hint_quiet')}"


COMMANDS = {
    "status": CommandRule(Commands.status),
    "search": CommandRule(Commands.search, needs_words=True, gist="chat.searched"),
    "task": CommandRule(Commands.task, needs_words=True, links="own"),
    "seed": CommandRule(Commands.seed, needs_words=True, links="captured"),
    "remember": CommandRule(Commands.remember, needs_words=True, links="captured"),
    "keep": CommandRule(Commands.keep),
    "quiet": CommandRule(Commands.quiet),
    "help": CommandRule(Commands.help, gist="chat.helped"),
    "start": CommandRule(Commands.help, on_menu=False, gist="chat.helped"),
    "cancel": CommandRule(Commands.cancel, on_menu=False),
}
MENU = tuple(name for name, rule in COMMANDS.items() if rule.on_menu)
_UNKNOWN = CommandRule(partial(Commands.help, lead="chat.no_command"), gist="chat.helped")


def _with_its_note(words: str, saved: SavedArrival) -> str:
    return f"{words} {link_or_name(saved.about)}" if saved.about else words


def is_on_demand(saved: SavedArrival) -> bool:
    """Whether the plugin asks for a beat or a sleep. A phone may not: the answer names any note."""
    return saved.channel == OBSIDIAN and saved.text in ("/beat", "/sleep")


def _as_a_time(words: str) -> str:
    """From "2h", "for two hours" or "until 8" to what the agenda reads."""
    if short := _SHORT_LENGTH.fullmatch(words):
        days, hours, minutes = (int(part or 0) for part in short.groups())
        return f"in {(24 * days + hours) * 60 + minutes} minutes"
    if end := re.match(r"(?:until|till|hasta) (?=(las? )|(\d)|)", words):
        return ("a " if end[1] else "at " if end[2] else "") + words[end.end() :]
    length = re.sub(r"^(?:for|durante|por) ", "", words)
    return f"{'en' if re.search('hora|minuto|d[ií]a|semana', length) else 'in'} {length}"
