"""What the model is shown in a turn, after the part that never changes."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from vaultagent.brain.model import Asked, Reply, Step
from vaultagent.core import limits
from vaultagent.mind.character.inner_state import need_name
from vaultagent.mind.messages.conversations import Utterance, is_withheld
from vaultagent.mind.talk.routing import is_pasted
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.long_queries import found_for
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.filters import Filters
from vaultagent.search.finder import Hit
from vaultagent.vault.layout import CONVERSATIONS, IDENTITY, JOURNAL, KNOWLEDGE, TASKS
from vaultagent.vault.markup.stretches import unescaped
from vaultagent.vault.note import OUTSIDE_MARKS, number
from vaultagent.vault.owner_time import length_of

THREAD_LINES = 12
_THREAD_CHARACTERS = limits.MESSAGE_CHARACTERS + limits.SHOWN_CHARACTERS  # a message and its reply
_RECALLED = 5
_PROMPTLY = timedelta(minutes=2)
# Episodes stand for the conversations and the inbox, and the prompt has the rest already.
NOT_RECALLED = (CONVERSATIONS, IDENTITY, JOURNAL, KNOWLEDGE, TASKS)


def steps(turn: Turn, thread: Sequence[Utterance], message: str, evidence: str) -> tuple[Step, ...]:
    """Earlier turns are whole and are text alone, so no tool call can lose its result.

    The evidence stands last before the message, where a small model heeds it best.
    """
    parts = [situation(turn.kit), _as_recalled(turn, _known(turn.kit, message))]
    parts += [_quoted(turn), evidence, _delay(turn), message]
    earlier = _earlier(turn, thread)
    if earlier and isinstance(earlier[-1], Asked):
        parts.insert(0, earlier.pop().text)
    return (*earlier, Asked("\n\n".join(filter(None, parts))))


def is_outside(line: Utterance) -> bool:
    return line.mark in OUTSIDE_MARKS or (line.by_owner and is_pasted(line.text))


def owners_own(thread: Sequence[Utterance], message: str) -> list[str]:
    """What the owner has said in their own words, and not passed on."""
    said = [line.text for line in thread if line.by_owner and not is_outside(line)]
    return said if is_pasted(message) else [*said, message]


def _delay(turn: Turn) -> str:
    owner_time, language = turn.kit.owner_time, turn.kit.language
    if turn.sent is None:
        return ""
    waited = owner_time.now() - turn.sent
    if waited < _PROMPTLY and owner_time.wall(turn.sent).date() == owner_time.today():
        return ""
    sent = owner_time.formatted(turn.sent, language)
    return turn.kit.prompt("sent_earlier", sent=sent, time=length_of(waited))


def recalled_from(turn: Turn, message: str, paths: Sequence[str]) -> str:
    """What bears on the message in these notes, to stand before the rest of a prompt."""
    shown = _as_recalled(turn, _passages(turn.kit, message, tuple(paths)))
    return shown and f"{shown}\n\n"


def _known(kit: Kit, message: str) -> list[Hit]:
    """What bears on the message, from the identity notes that the prompt does not hold whole."""
    paths = tuple(kit.identity.left_out())
    return _passages(kit, message, paths) if paths else []


def _passages(kit: Kit, message: str, paths: tuple[str, ...]) -> list[Hit]:
    find = partial(kit.index.find, filters=Filters(paths), limit=_RECALLED, embed_first=False)
    return found_for(message, find)[:_RECALLED]


def _quoted(turn: Turn) -> str:
    """The message that the owner is replying to. One that told of a source is only its summary."""
    kit = turn.kit
    of_a_source = turn.about and kit.vault.stamp(turn.about)
    if turn.first_hand or of_a_source or not turn.quoted or is_withheld(kit.notes, turn.quoted):
        return ""
    return f"{kit.prompt('quoted')}\n{turn.wrap_untrusted(turn.quoted)}"


def _earlier(turn: Turn, thread: Sequence[Utterance]) -> list[Asked | Reply]:
    kept: list[Utterance] = []
    room = _THREAD_CHARACTERS
    for line in reversed(thread):
        room -= 0 if turn.first_hand and is_outside(line) else len(line.text)
        if room < 0:
            break
        kept.insert(0, line)
    if len(kept) == THREAD_LINES and not kept[0].by_owner:  # its question is past the limit
        del kept[0]
    found: list[Asked | Reply] = []
    for line in kept:
        text = line.text or "…"
        if is_outside(line):
            if turn.first_hand:
                text = turn.kit.prompt("left_out")
            elif line.by_owner:
                text = turn.wrap_untrusted(text)
            else:
                turn.outside = True
        if line.by_owner:
            step: Asked | Reply = Asked(f"[{line.wall:%Y-%m-%d %H:%M}] {text}")
        else:
            step = Reply(unescaped(text))
            found = found or [Asked(turn.kit.prompt("unprompted"))]
        if found and type(found[-1]) is type(step):
            step = type(step)(f"{found.pop().text}\n\n{step.text}")
        found.append(step)
    return found


def situation(kit: Kit) -> str:
    inner, owner_time, language = kit.inner_state.now(), kit.owner_time, kit.language
    state, now = inner.note, owner_time.now()
    emotion = inner.inner.strongest
    wants = ", ".join(need_name(name, language) for name in inner.pressing[:6])
    born, slept, spoke = (
        owner_time.read(state.get(key))
        for key in ("agent_born", "agent_last_sleep", "agent_last_exchange")
    )
    sleep, last = (
        kit.prompt("ago", time=length_of(now - then)) if then else kit.prompt("never")
        for then in (slept, spoke)
    )
    told = kit.prompt(
        "situation",
        now=f"{owner_time.formatted(now, language)} {kit.vault.settings.timezone}".strip(),
        days=max(0, (now - (born or now)).days),
        turns=int(number(state, "agent_turns")),
        sleep=sleep,
        last=last,
        mood=inner.mood(language) + (f", {kit.say(f'emotion.{emotion}')}" if emotion else ""),
        wants=wants or kit.prompt("nothing"),
    )
    return "\n".join([told, *(fault.render(language) for fault in kit.notes.faults)])


def _as_recalled(turn: Turn, hits: Sequence[Hit]) -> str:
    shown = [turn.shown(hit) for hit in hits]
    heading = turn.kit.prompt("recalled")
    return "\n\n".join(["<recalled>", heading, *shown, "</recalled>"]) if shown else ""
