"""What the model is shown in a turn, after the part that never changes."""

import re
from collections.abc import Sequence
from datetime import timedelta

from vaultagent.brain.model import Asked, Reply, Step
from vaultagent.brain.prompts import prompt
from vaultagent.core.wording import say
from vaultagent.mind.calendar import length_of
from vaultagent.mind.classifier import is_pasted
from vaultagent.mind.identity import number
from vaultagent.mind.life import need_name
from vaultagent.mind.record import Line
from vaultagent.mind.turn import Kit, Turn
from vaultagent.search.filters import Filters
from vaultagent.vault import markdown
from vaultagent.vault.files import CONVERSATIONS, IDENTITY, JOURNAL, KNOWLEDGE, OUTSIDE_MARKS, TASKS

THREAD_LINES = 12
_THREAD_CHARACTERS, _LINE_CHARACTERS = 6_000, 1_500
_MESSAGE_CHARACTERS = 12_000
_RECALLED = 5
_OPENING_CHARACTERS = 3_000
_OUTSIDE_KEPT = timedelta(minutes=30)
# Episodes stand for the conversations and the inbox, and the prompt has the rest already.
NOT_RECALLED = (CONVERSATIONS, IDENTITY, JOURNAL, KNOWLEDGE, TASKS)


def steps(turn: Turn, thread: Sequence[Line], message: str, recall: bool) -> tuple[Step, ...]:
    """Earlier turns are whole and are text alone, so no tool call can lose its result."""
    parts = [situation(turn.kit), _recalled(turn, message) if recall else ""]
    parts += [_referred(turn, message), message[:_MESSAGE_CHARACTERS]]
    earlier = _earlier(turn, thread)
    if earlier and isinstance(earlier[-1], Asked):
        parts.insert(0, earlier.pop().text)
    return (*earlier, Asked("\n\n".join(filter(None, parts))))


def is_outside(line: Line) -> bool:
    return line.mark in OUTSIDE_MARKS or (line.by_owner and is_pasted(line.text))


def _referred(turn: Turn, message: str) -> str:
    """What the owner's message is a reply to: a source, or some earlier message."""
    kit, language = turn.kit, turn.kit.language
    note = kit.vault.read(turn.about) if turn.about else None
    if note is None or kit.vault.keeps_back(note):
        return (
            f"{prompt('quoted', language)}\n{turn.from_outside(turn.quoted)}" if turn.quoted else ""
        )
    hits = kit.index.find(message, Filters((note.path,)), _RECALLED, embed_first=False)
    opening = note.body[:_OPENING_CHARACTERS]
    text = "\n\n".join([opening, *(hit.text for hit in hits if hit.text not in opening)])
    lead = prompt("about", language, link=markdown.wikilink(note.path))
    return f"{lead}\n{turn.from_outside(text)}"


def _earlier(turn: Turn, thread: Sequence[Line]) -> list[Asked | Reply]:
    kept: list[Line] = []
    room = _THREAD_CHARACTERS
    for line in reversed(thread):
        room -= min(len(line.text), _LINE_CHARACTERS)
        if room < 0:
            break
        kept.insert(0, line)
    found: list[Asked | Reply] = []
    for line in kept:
        text = line.text[:_LINE_CHARACTERS] or "…"
        if is_outside(line):
            # Left in for good, it would make every later turn one that has read outside text.
            if turn.kit.calendar.wall() - line.wall > _OUTSIDE_KEPT:
                text = prompt("left_out", turn.kit.language)
            elif line.by_owner:
                text = turn.from_outside(text)
            else:
                turn.outside = True
        if line.by_owner:
            step: Asked | Reply = Asked(f"[{line.wall:%Y-%m-%d %H:%M}] {text}")
        else:
            step = Reply(re.sub(r"\\(?=[^\w\s])", "", text))
            found = found or [Asked(prompt("unprompted", turn.kit.language))]
        if found and type(found[-1]) is type(step):
            step = type(step)(f"{found.pop().text}\n\n{step.text}")
        found.append(step)
    return found


def situation(kit: Kit) -> str:
    inner, calendar, language = kit.life.now(), kit.calendar, kit.language
    state, now = inner.note, calendar.now()
    emotion = inner.inner.strongest
    wants = ", ".join(need_name(name, language) for name in inner.pressing[:6])
    born, slept, spoke = (
        calendar.read(state.get(key))
        for key in ("agent_born", "agent_last_sleep", "agent_last_exchange")
    )
    sleep, last = (
        prompt("ago", language, time=length_of(now - then)) if then else prompt("never", language)
        for then in (slept, spoke)
    )
    return prompt(
        "situation",
        language,
        now=f"{calendar.spoken(now, language)} {kit.vault.settings.timezone}".strip(),
        days=max(0, (now - (born or now)).days),
        turns=int(number(state, "agent_turns")),
        sleep=sleep,
        last=last,
        mood=inner.mood(language) + (f", {say(f'emotion.{emotion}', language)}" if emotion else ""),
        wants=wants or prompt("nothing", language),
    )


def _recalled(turn: Turn, message: str) -> str:
    """First-hand text only, so that a turn does not start out having read a stranger."""
    filters = Filters(without=(*NOT_RECALLED, turn.kit.vault.inbox), first_hand=True)
    found = turn.kit.recall.find(message, filters, _RECALLED + 1)
    hits = [hit for hit in found if hit.text not in message][:_RECALLED]
    turn.kit.recall.used(hits)
    shown = [turn.shown(hit) for hit in hits]
    heading = prompt("recalled", turn.kit.language)
    return "\n\n".join(["<recalled>", heading, *shown, "</recalled>"]) if shown else ""
