"""Agent/Awaited: one note for each source sent by chat, until the owner has heard of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from vaultagent.channels.interface import OBSIDIAN
from vaultagent.core.cache import digest
from vaultagent.core.source_kinds import source_kind
from vaultagent.library.captures.capture import EXTRAS
from vaultagent.library.intake.queue import Queue, QueueEntry
from vaultagent.library.notes import headings
from vaultagent.library.notes.catalog import Catalog
from vaultagent.library.views import view_files
from vaultagent.mind.chat.arrivals import SavedArrival
from vaultagent.mind.messages.outbox import Delivery
from vaultagent.mind.messages.unanswered import INBOX, Reference, Unanswered
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.proposals import call_checksum
from vaultagent.mind.unscreened import Bookkeeper
from vaultagent.vault import names
from vaultagent.vault.folders.note_folder import NoteFolder
from vaultagent.vault.folders.one_time import key_of
from vaultagent.vault.layout import AWAITED
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note

# Before the name of the note that a message is about. A reply to that message finds it there.
NOTE_MARK = "📄"

_QUESTION = re.compile(r"\n(.*?)(?:\n\n\^q-(\w+)\n|\Z)", re.DOTALL)
_UNTOLD_ATTEMPTS = 1  # a failure that the second attempt mends is not worth a message


@dataclass
class AwaitedSources(Bookkeeper):
    _folder: NoteFolder
    _kit: Kit
    _queue: Queue
    _catalog: Catalog
    _unanswered: Unanswered

    def answer(self, saved: SavedArrival, text: str, reply: bool = False, gist: str = "") -> None:
        """Answer a message with safe Markdown. The conversation gets any `gist` instead."""
        delivery = Delivery(saved.channel, saved.message if reply else "")
        title = self._say("chat.reply")
        whole = saved.channel == OBSIDIAN and bool(gist)  # the plugin shows only the conversation
        self._kit.outbox.tell(title, text, saved.key, whole, delivery, "" if whole else gist)

    def expect(self, source: str, saved: SavedArrival, asked: bool = False) -> None:
        """Await a source, which must be in the queue already or would seem to be withdrawn.

        If the message `asked` about the source, the question is answered once its note is there.
        """
        fields = {
            "agent_id": digest(saved.key, source),
            "agent_source": source,
            "agent_channel": saved.channel,
            "agent_reply_to": saved.message,
        }
        note = properties.compose(fields, f"{self._say('chat.awaited')}\n")
        path, writer = path_of(saved.channel, source), self._writer
        with writer.turn():
            writer.create(path, note, source)
            if asked:
                question = f"\n{saved.text}\n\n^q-{saved.key}\n"
                writer.edit(path, partial(_with_added, question), source)

    def ready(self, entries: Sequence[QueueEntry]) -> list[Note]:
        queued = {entry.id: entry for entry in entries}
        notes = self._folder.notes()
        return [note for note in notes if _is_news(note, queued.get(note.get("agent_source")))]

    def tell(self, note: Note) -> bool:
        """Tell the owner what has become of an awaited source. True if it is awaited no more."""
        source, writer = note.get("agent_source"), self._writer
        with writer.turn():
            entry, now = self._queue.find(source), self._vault.read(note.path)
            if now is None or not _is_news(note := now, entry):
                return False
            delivery = Delivery(note.get("agent_channel"), note.get("agent_reply_to"), about=source)
            if entry:
                self._tell_failure(entry, digest(key_of(note), entry.status), delivery)
            elif (path := self._catalog.find(source)) and self._vault.stamp(path):
                self._tell_summary(path, key_of(note), delivery)
                for question, key in _QUESTION.findall(note.body.partition("\n")[2]):
                    if key:  # the text after the last question has none
                        about = Reference(path)
                        self._unanswered.post(question, delivery.channel, key, reference=about)
            if entry and entry.status == "waiting":
                writer.set_properties(note.path, {"agent_told": True}, source)
                return False
            return writer.delete(note, source)

    def kept(self, path: str, saved: SavedArrival) -> None:
        if (note := self._vault.read(path)) and saved.channel != INBOX:
            text = f"{self._say('chat.kept')}\n\n{self._named(note)}".strip()
            delivery = Delivery(saved.channel, saved.message)
            self._kit.outbox.tell(note.stem, text, saved.key, saved.outside, delivery)

    def tell_proposal(self, note: Note) -> None:
        """Show a proposal whole, with buttons that act only on the version that was shown."""
        checksum = call_checksum(note)
        if shown := self._kit.proposals.for_chat(note):
            delivery = Delivery(buttons=("approve refuse",), about=checksum, on_time=True)
            gist = self._say("did.proposed", link=markdown.wikilink(note.path))
            self._kit.outbox.tell(note.stem, shown, checksum, True, delivery, gist)
        self._writer.set_properties(note.path, {"agent_told": True}, checksum)

    def _tell_failure(self, entry: QueueEntry, key: str, delivery: Delivery) -> None:
        source, reason = entry.label.removeprefix(f"{self._vault.inbox}/"), entry.error
        if entry.private:
            source, reason = self._say("chat.private"), ""
        text = self._say(f"chat.{entry.status}", source=source, reason=reason)
        delivery = replace(delivery, buttons=("retry",))
        self._kit.outbox.tell(source, inert_line(text), key, True, delivery)

    def _tell_summary(self, path: str, key: str, delivery: Delivery) -> None:
        vault = self._vault
        if (note := vault.privacy.shared(vault.read(path))) is None:
            return self._kit.outbox.tell(key, self._say("chat.kept"), key, False, delivery)
        remarks = re.findall(r"^> \[!warning\] (.+)", note.body.partition("\n## ")[0], re.M)
        title = f"**{inert_line(note.get('title') or note.stem)}**"
        blocks = [title, headings.text_of(note.body, "summary"), *remarks, self._named(note)]
        lacking = [one for one in EXTRAS if not vault.stamp(view_files.path_of(note.path, one))]
        buttons = tuple(lacking) if names.within(note.path, vault.library) else ()
        video = note.path if source_kind(note.get("agent_kind")).has_frames else ""
        delivery = replace(delivery, buttons=buttons, frames_of=video)
        gist = f"{self._say('chat.kept')} {self._named(note)}"
        text = "\n\n".join(filter(None, blocks))
        return self._kit.outbox.tell(note.stem, text, key, True, delivery, gist)

    def _named(self, note: Note) -> str:
        if self._vault.privacy.is_withheld(note):
            return ""
        name = note.path.removesuffix(".md")
        link = markdown.wikilink(name, label=name) if markdown.can_link(name) else inert_line(name)
        return f"{NOTE_MARK} {link}"


def path_of(channel: str, source: str) -> str:
    return f"{AWAITED}/{channel} {source}.md"


def _with_added(text: str, note: Note) -> str:
    return note.text if text in note.text else note.text + text


def _is_news(note: Note, entry: QueueEntry | None) -> bool:
    if entry is None or not entry.stuck:
        return entry is None
    can_wait = note.ticked("agent_told") or entry.attempts <= _UNTOLD_ATTEMPTS
    return entry.status == "failed" or not can_wait
