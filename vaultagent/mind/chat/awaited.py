"""Agent/Awaited: one note for each source sent by chat, until the owner has heard of it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vaultagent.channels.interface import OBSIDIAN
from vaultagent.core.cache import digest
from vaultagent.core.clock import Clock
from vaultagent.core.wording import say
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
_PATIENT_ATTEMPTS = 1  # a failure that the second attempt mends is not worth a message


class AwaitedSources:
    def __init__(
        self, kit: Kit, queue: Queue, catalog: Catalog, unanswered: Unanswered, clock: Clock
    ) -> None:
        self.folder = NoteFolder(kit.vault, AWAITED, clock)
        self._kit = kit
        self._queue = queue
        self._catalog = catalog
        self._unanswered = unanswered

    def answer(self, saved: SavedArrival, text: str, reply: bool = False, gist: str = "") -> None:
        """`text` is safe Markdown. The conversation gets the `gist` instead, if there is one."""
        delivery = Delivery(saved.channel, saved.message * reply)
        title = say("chat.reply", self._kit.language)
        whole = saved.channel == OBSIDIAN and bool(gist)  # it has only the conversation to show
        self._kit.outbox.tell(title, text, saved.key, whole, delivery, "" if whole else gist)

    def expect(self, source: str, saved: SavedArrival, asked: bool = False) -> None:
        """After the source is in the queue, or it would seem to have been withdrawn.

        If the message `asked` about it, that is put to the conversation once the note is there.
        """
        fields = {
            "agent_id": digest(saved.key, source),
            "agent_source": source,
            "agent_channel": saved.channel,
            "agent_reply_to": saved.message,
        }
        note = properties.compose(fields, f"{say('chat.awaited', self._kit.language)}\n")
        path, writer = path_of(saved.channel, source), self._kit.writer
        with writer.turn():
            writer.create(path, note, source)
            if asked:
                question = f"\n{saved.text}\n\n^q-{saved.key}\n"
                writer.edit(
                    path, lambda now: now.text + question * (question not in now.text), source
                )

    def ready(self, entries: Sequence[QueueEntry]) -> list[Note]:
        queued = {entry.id: entry for entry in entries}
        notes = self.folder.notes()
        return [note for note in notes if _is_news(note, queued.get(note.get("agent_source")))]

    def tell(self, note: Note) -> bool:
        """Whether that was the last word on it."""
        source, writer = note.get("agent_source"), self._kit.writer
        with writer.turn():
            entry, now = self._queue.find(source), self._kit.vault.read(note.path)
            if now is None or not _is_news(note := now, entry):
                return False
            delivery = Delivery(note.get("agent_channel"), note.get("agent_reply_to"), about=source)
            if entry:
                self._tell_failure(entry, digest(key_of(note), entry.status), delivery)
            elif (path := self._catalog.find(source)) and (shelved := self._kit.vault.read(path)):
                self._tell_summary(shelved, key_of(note), delivery)
                for question, key in _QUESTION.findall(note.body.partition("\n")[2]):
                    if key:  # the text after the last question has none
                        about = Reference(path)
                        self._unanswered.post(question, delivery.channel, key, reference=about)
            if entry and entry.status == "waiting":
                writer.set_properties(note.path, {"agent_told": True}, source)
                return False
            return writer.delete(note, source)

    def kept(self, path: str, saved: SavedArrival) -> None:
        if (note := self._kit.vault.read(path)) and saved.channel != INBOX:
            text = f"{say('chat.kept', self._kit.language)}\n\n{self._named(note)}".strip()
            delivery = Delivery(saved.channel, saved.message)
            self._kit.outbox.tell(note.stem, text, saved.key, saved.outside, delivery)

    def untold_proposals(self) -> list[Note]:
        return self._kit.proposals.untold()

    def tell_proposal(self, note: Note) -> None:
        """It is shown whole, and the button is for what was shown and no other."""
        kit, seal = self._kit, call_checksum(note)
        if shown := kit.proposals.for_chat(note):
            delivery = Delivery(buttons=("approve refuse",), about=seal, on_time=True)
            gist = say("did.proposed", kit.language, link=markdown.wikilink(note.path))
            kit.outbox.tell(note.stem, shown, seal, True, delivery, gist)
        kit.writer.set_properties(note.path, {"agent_told": True}, seal)

    def _tell_failure(self, entry: QueueEntry, key: str, delivery: Delivery) -> None:
        kit = self._kit
        source, reason = entry.label.removeprefix(f"{kit.vault.inbox}/"), entry.error
        if entry.private:
            source, reason = say("chat.private", kit.language), ""
        text = say(f"chat.{entry.status}", kit.language, source=source, reason=reason)
        delivery = replace(delivery, buttons=("retry",))
        kit.outbox.tell(source, inert_line(text), key, True, delivery)

    def _tell_summary(self, whole: Note, key: str, delivery: Delivery) -> None:
        kit, vault = self._kit, self._kit.vault
        if (note := vault.shared(whole)) is None:
            return kit.outbox.tell(key, say("chat.kept", kit.language), key, False, delivery)
        remarks = re.findall(r"^> \[!warning\] (.+)", note.body.partition("\n## ")[0], re.M)
        title = f"**{inert_line(note.get('title') or note.stem)}**"
        blocks = [title, headings.text_of(note.body, "summary"), *remarks, self._named(note)]
        lacking = [one for one in EXTRAS if not vault.stamp(view_files.path_of(note.path, one))]
        delivery = replace(
            delivery,
            buttons=tuple(lacking) if names.within(note.path, vault.library) else (),
            frames_of=note.path if note.get("agent_kind") == "video" else "",
        )
        gist = f"{say('chat.kept', kit.language)} {self._named(note)}"
        text = "\n\n".join(filter(None, blocks))
        return kit.outbox.tell(note.stem, text, key, True, delivery, gist)

    def _named(self, note: Note) -> str:
        if self._kit.vault.is_withheld(note):
            return ""
        name = note.path.removesuffix(".md")
        link = markdown.wikilink(name, label=name) if markdown.can_link(name) else inert_line(name)
        return f"{NOTE_MARK} {link}"


def path_of(channel: str, source: str) -> str:
    return f"{AWAITED}/{channel} {source}.md"


def _is_news(note: Note, entry: QueueEntry | None) -> bool:
    if entry is None or not entry.stuck:
        return entry is None
    patient = note.ticked("agent_told") or entry.attempts <= _PATIENT_ATTEMPTS
    return entry.status == "failed" or not patient
