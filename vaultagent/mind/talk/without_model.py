"""What the agent does for a message with no model: it captures links and sets reminders."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

from vaultagent.core.cache import digest
from vaultagent.core.wording import LANGUAGES, sentences
from vaultagent.library.captures.capture import link_capture
from vaultagent.library.captures.find_links import links_in
from vaultagent.library.captures.link_lists import is_document
from vaultagent.mind.agenda.schedule import Unclear, When, understand
from vaultagent.mind.messages.conversations import Utterance
from vaultagent.mind.talk import routing
from vaultagent.mind.tools.agenda import schedule
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.turn import Turn
from vaultagent.text.time_phrases import TimePhrase

_JOINT = re.compile(r"(?i)^(?:to|that|about|of|for|de que|que|de|para)\s+")
_OPENING = re.compile(r"(.{1,500}?)(?:[.!?:;]\s|\n)")
_FILLERS = ("", "please", "por favor", "then", "pues")
_SHORT_REMINDER = 500  # characters


def capture_links(turn: Turn, text: str) -> None:
    """Capture a message's links, but not those in a long text, such as a newsletter's."""
    if is_document(text, indented_code=False):
        return
    for url, words in links_in(text).items():
        turn.kit.capture(link_capture(url, words))
        turn.add_receipt("did.captured", url=url)


def remind(turn: Turn, text: str, thread: list[Utterance]) -> bool:
    """Set the reminder that the text asks for, or whose time it gives. Raises Unclear."""
    asked = routing.reminder_in(text)
    if asked is None:
        return len(text) <= _SHORT_REMINDER and _complete_reminder(turn, text, thread)
    if routing.ASKS_TO_BE_TOLD.match(asked):
        return False  # "remind me what…" asks to be told now
    found, about = _understood(turn, asked.rstrip("?"))
    schedule(turn, "reminder", _subject(turn, about), found)
    return True


def remind_if_slipped(turn: Turn, text: str) -> None:
    """A plain reminder is set even if the model that was asked did something else."""
    if not any(receipt.key == "did.scheduled" for receipt in turn.receipts):
        with suppress(Unclear):
            remind(in_owners_words(turn), text, [])


def in_owners_words(turn: Turn) -> Turn:
    """The turn, for what code does with the message alone, whatever a model has been shown."""
    return replace(turn, outside=routing.is_pasted(turn.asked))


def recover_reminder(kit: Kit, text: str, key: str) -> None:
    """Set again, in silence, a reminder that was promised under `key` and a restore has lost."""
    if asked := kit.agenda.lost(digest(key, "0")):  # the first that the turn scheduled
        with suppress(Unclear):
            remind(Turn(kit, key, sent=asked), text, [])


def _understood(turn: Turn, asked: str) -> tuple[When, str]:
    """When, and of what. A long reminder may speak of other times too, and keeps those words."""
    when_and_what = partial(turn.kit.agenda.understand, sent=turn.sent)
    if len(asked) <= _SHORT_REMINDER:
        return when_and_what(asked)
    opening = _OPENING.match(asked)
    with suppress(Unclear):
        said = understand(opening[0], turn.kit.language == "es") if opening else TimePhrase()
        if opening and (said.after or (said.clock and (said.names_a_day or said.every))):
            found, about = when_and_what(opening[1])
            return found, f"{about}{asked[opening.end(1) :]}".lstrip(" \n.:;")
    return when_and_what(asked)[0], asked


def _complete_reminder(turn: Turn, text: str, thread: list[Utterance]) -> bool:
    """The text is only a time, and the last thing said was the question of when."""
    day_first = turn.kit.language == "es"
    if len(thread) < 2 or thread[-1].by_owner or not _asks_when(thread[-1].text):
        return False
    try:
        said = understand(text, day_first)
    except Unclear:
        return False
    earlier = (routing.reminder_in(one.text) for one in thread[-4:] if one.by_owner)
    asked = next(filter(None, reversed(list(earlier))), None)
    if asked is None or not said.says_when or said.rest.lower() not in _FILLERS:
        return False
    try:
        first = understand(asked, day_first)
    except Unclear:
        return False
    both = [text, "" if said.every else first.repeat]
    if (clock := first.clock) and not (said.clock or said.after):
        both.append(f"{clock.hour}:{clock:%M}" if first.either_half else f"{clock:%I:%M %p}")
    found, _ = turn.kit.agenda.understand(" ".join(both), sent=turn.sent)
    about = first.rest if len(asked) <= _SHORT_REMINDER else asked
    schedule(turn, "reminder", _subject(turn, about), found)
    return True


def _asks_when(reply: str) -> bool:
    """Whether a reply is one of the engine's own questions about a time."""
    if len(reply) > _SHORT_REMINDER:
        return False
    known = (sentences(one).items() for one in LANGUAGES)
    questions = (text for items in known for key, text in items if key.startswith("when."))
    patterns = (".+".join(map(re.escape, re.split(r"\{\w+\}", one))) for one in questions)
    return any(re.fullmatch(pattern, reply) for pattern in patterns)


def _subject(turn: Turn, about: str) -> str:
    return _JOINT.sub("", about).strip(" ?") or turn.kit.say("agenda.untitled")
