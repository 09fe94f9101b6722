"""What a chat shows during slow work: typing, and one message that shows progress."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial

from vaultagent.channels.formatting import Formatted
from vaultagent.channels.interface import Channel
from vaultagent.core.errors import Cancelled, Failure
from vaultagent.core.progress import Progress, Report
from vaultagent.core.wording import say
from vaultagent.library.intake.queue import QueueEntry
from vaultagent.mind.chat.awaited import path_of
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.vault.note import Note

LONG_SECONDS = 4.0  # a chat shows "typing" for five

_BEGUN = "unknown"  # in place of the message's id, until that is known


def typing(channel: Channel) -> AbstractContextManager[None]:
    return _repeating(channel.typing, at_once=True)


@contextmanager
def progress(
    kit: Kit, channels: list[Channel], entry: QueueEntry, report: Report
) -> Iterator[Report]:
    """Yields the report for the job. Whoever awaits its source by chat sees how it goes."""
    now = Progress("reading")
    shown: dict[str, str] = {}

    def reporting(progress: Progress) -> None:
        nonlocal now
        now = progress
        report(progress)

    def show(channel: Channel) -> None:
        text = f"⏳ {say(f'stage.{now.stage}', kit.language).capitalize()}"
        text += f" {int(20 * now.fraction) * 5}%" if now.fraction else "…"
        note = unscreened(kit.notes).read(path_of(channel.name, entry.id))
        if note and shown.get(channel.name) != text:
            _show(kit, channel, note, text)
            shown[channel.name] = text

    with _repeating(*(partial(show, channel) for channel in channels), at_once=entry.media):
        yield reporting


def end_progress(channel: Channel, awaited: Note) -> None:
    if (message := awaited.get("agent_progress")).isdecimal():
        channel.withdraw(message)


def _show(kit: Kit, channel: Channel, note: Note, text: str) -> None:
    message, source = note.get("agent_progress"), note.get("agent_source")
    if message.isdecimal():
        channel.revise(message, text)
    elif not message:
        kit.writer.set_properties(note.path, {"agent_progress": _BEGUN}, source)
        sent = channel.send(Formatted(text), reply_to=note.get("agent_reply_to"), silent=True)
        if sent and not kit.writer.set_properties(note.path, {"agent_progress": sent}, source):
            channel.withdraw(sent)  # the work ended meanwhile


@contextmanager
def _repeating(*actions: Callable[[], None], at_once: bool) -> Iterator[None]:
    ended = threading.Event()

    def repeat(action: Callable[[], None]) -> None:
        due = at_once
        while due or not ended.wait(LONG_SECONDS):
            due = False
            with suppress(Failure, Cancelled, OSError):
                action()

    for action in actions:
        threading.Thread(target=repeat, args=(action,), daemon=True).start()
    try:
        yield
    finally:
        ended.set()
