"""Save what arrives, and fetch its file. Nothing here reads a link or calls a model."""

import re
import tempfile
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path

from vaultagent.brain.prompts import abridged
from vaultagent.channels.formatting import Formatted, to_markdown
from vaultagent.channels.interface import Arrival, Attachment, Channel, Rejected, Unsure
from vaultagent.core import limits
from vaultagent.core.cache import digest
from vaultagent.core.errors import TryLater
from vaultagent.mind.chat.arrivals import Arrivals, SavedArrival
from vaultagent.mind.chat.attachments import Attachments
from vaultagent.mind.chat.awaited import NOTE_MARK
from vaultagent.mind.chat.buttons import BUTTONS
from vaultagent.mind.messages.conversations import ConversationLog
from vaultagent.mind.messages.unanswered import Unanswered
from vaultagent.mind.turn.kit import Kit
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.inert import inert, inert_value
from vaultagent.vault.note import Note

# A quoted answer is known by its words, also when it is private now, so its button is left out.
_KEEP_BUTTON = re.compile(r"\n\n?.{1,40}: /keep \w+\Z")


@dataclass
class Receiver:
    _kit: Kit
    _arrivals: Arrivals
    _attachments: Attachments
    _unanswered: Unanswered
    _conversations: ConversationLog
    _one_at_a_time: threading.Lock = field(default_factory=threading.Lock)

    def receive(self, arrival: Arrival) -> SavedArrival | None:
        """Save a message. None if it has come before."""
        self._kit.vault.require()
        saved = self._as_saved(arrival)
        with self._one_at_a_time:
            if self._has_come_before(saved):
                return None
            if arrival.attachment and arrival.attachment.content is not None:
                with tempfile.TemporaryDirectory() as folder:
                    (file := Path(folder) / "file").write_bytes(arrival.attachment.content)
                    path, source = self._attachments.store(saved, file)
                saved = replace(saved, file=path, source=source)
            self._arrivals.put(saved)
        return saved

    def _has_come_before(self, saved: SavedArrival) -> bool:
        """A message reaches each of these places before it leaves the one before."""
        return bool(
            self._kit.vault.stamp(saved.path)
            or self._unanswered.holds(saved.channel, saved.key)
            or self._conversations.heard(saved.key)
        )

    def fetch(self, note: Note, channel: Channel) -> None:
        saved = self._arrivals.saved(note)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "file"
            try:
                channel.download(saved.handle, file)
            except Rejected as refusal:
                reason = refusal.message.render(self._kit.language)
                return self._arrivals.update(note, agent_lost=inert_value(reason))
            except Unsure as failure:
                raise TryLater(failure.message) from None
            path, source = self._attachments.store(saved, file)
        self._arrivals.update(note, agent_file=path or None, agent_source=source or None)
        return channel.acknowledge(saved.message)

    def _as_saved(self, arrival: Arrival) -> SavedArrival:
        forwarded = arrival.forwarded_from is not None
        outside = forwarded or bool(arrival.unknown)
        text = to_markdown(arrival.text if outside else _completed(arrival), outside)
        if arrival.raw:
            text = f"{text}\n\n{inert(markdown.fence(arrival.raw, 'json'))}".strip()
        file = arrival.attachment or Attachment("file")
        kind: str = file.kind if arrival.attachment else ""
        if forwarded and kind == "voice":  # a stranger's voice is a source, and not a message
            kind = "video" if file.mime.startswith("video/") else "audio"
        about = re.findall(rf"(?m)^{NOTE_MARK} _?(.+?)_?$", arrival.quoted)
        said = _KEEP_BUTTON.sub("", arrival.quoted)
        quoted = abridged(said, limits.MESSAGE_CHARACTERS, self._kit.language)
        return SavedArrival(
            f"{arrival.key}v{arrival.edit[:6]}" if arrival.edit else arrival.key,
            self._kit.owner_time.sent(arrival.sent),
            text,
            outside,
            arrival.channel,
            inert_value(arrival.message),
            sender=inert_value(arrival.forwarded_from or "")[:200],
            edits=arrival.key if arrival.edit else "",
            album=digest(arrival.channel, "album", arrival.album) if arrival.album else "",
            about=inert_value(about[-1]) if about else "",
            quoted=inert_value(quoted),
            unknown=inert_value(arrival.unknown)[:50],
            attached=kind,
            handle=inert_value(file.handle),
            name=inert_value(file.name)[:300],
            mime=inert_value(file.mime)[:100],
        )


def _completed(arrival: Arrival) -> Formatted:
    """A button's label or bare command, in reply to the message that has it, presses it."""
    typed = arrival.text.text.lower().strip("/.! ")
    for label, command, about in re.findall(r"(?m)^(.+): /([a-z]+) (\w+)$", arrival.quoted):
        if typed in (label.lower(), command) and command in BUTTONS:
            return Formatted(f"/{command} {about}")
    return arrival.text
