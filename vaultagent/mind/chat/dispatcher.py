"""Act on a saved chat message: its links and files to the library, its words to the conversation.

Every step can be repeated without harm, so a crash anywhere leaves one of each result.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from vaultagent.channels.interface import OBSIDIAN
from vaultagent.core import limits
from vaultagent.core.cache import digest
from vaultagent.core.progress import Report
from vaultagent.library.captures.capture import NOTE_SUFFIXES, Capture, link_capture
from vaultagent.library.captures.find_links import links_in
from vaultagent.library.captures.link_lists import is_document
from vaultagent.library.intake.submit import Intake
from vaultagent.library.notes import your_note
from vaultagent.library.plain_notes import PlainNote, PlainNotes
from vaultagent.mind.chat.arrivals import SavedArrival
from vaultagent.mind.chat.attachments import Attachments
from vaultagent.mind.chat.awaited import AwaitedSources
from vaultagent.mind.chat.commands import Command, Commands
from vaultagent.mind.messages.conversations import ConversationLog
from vaultagent.mind.messages.unanswered import Reference, Unanswered
from vaultagent.mind.talk import routing
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.search.passages import without_markup
from vaultagent.text import encoding
from vaultagent.text.cut import shortened
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.inert import inert, inert_line, link_or_name

# From a recording, and whether it is private, to its words.
Transcribe = Callable[[Report, Path, bool], str]

_CLIP = "📎"
_PROSE_WORDS = 25


@dataclass
class Dispatcher:
    _kit: Kit
    _unanswered: Unanswered
    _conversations: ConversationLog
    _intake: Intake
    _plain_notes: PlainNotes
    _attachments: Attachments
    _awaited_sources: AwaitedSources
    _commands: Commands
    _transcribe: Transcribe

    def act_on(self, saved: SavedArrival, report: Report) -> None:
        before = self._earlier_text(saved)
        if saved.edits and (before == saved.text or saved.unknown):
            return None  # a change that nobody typed, such as a moving location
        if saved.attached == "voice" and saved.file and not saved.edits:
            return self._act_on_voice(saved, report)
        if not (saved.outside or saved.attached):
            return self._act_on_text(saved, before)
        self._log(saved)
        links = self.capture_links(saved, before)
        asks = not (saved.outside or saved.edits) and _wants_an_answer(saved.text)
        if saved.unknown:
            self._answer(saved, "chat.unknown", kind=saved.unknown.replace("_", " "))
        elif saved.lost:
            self._answer(saved, "chat.lost", reason=saved.lost)
        elif saved.source:
            self._submit_file(saved, before)
            asks = asks and not _awaits_its_source(saved)
        elif saved.attached != "voice" and (saved.file or not links or _is_prose(saved.text)):
            self._keep(saved, before)
        return self._post(saved, saved.text) if asks else None

    def capture_links(self, saved: SavedArrival, before: str = "") -> bool:
        """Queue a message's links, if it has any. Only the owner's words become their note."""
        if is_document(saved.text, indented_code=False):
            return False
        now, old = (links_in(text, indented_code=False) for text in (saved.text, before))
        owners = not saved.outside and not routing.is_pasted(saved.text)
        captures = {url: link_capture(url, words if owners else "") for url, words in now.items()}
        if new := [capture for url, capture in captures.items() if url not in old]:
            self._intake.submit(new)
        for url, capture in captures.items():
            if url in old:
                earlier = your_note.mark_of(link_capture(url, old[url]).words)
                self._intake.put_words(capture.id, capture.words, earlier)
            else:
                asked = not saved.attached and len(now) == 1 and _awaits_its_source(saved)
                self._awaited_sources.expect(capture.id, saved, asked)
        return bool(now)

    def _act_on_text(self, saved: SavedArrival, before: str) -> None:
        """The owner's own words, with no file."""
        if saved.edits:
            return self._act_on_edit(saved, before)
        if self._run_command(saved):
            return None
        if _is_pasted_document(saved.text):
            self._log(saved)
            return self._keep(replace(saved, text=inert(saved.text), outside=True), before)
        route = routing.by_rule(saved.text)
        if route != "task" and self.capture_links(saved):
            alone = len(links_in(saved.text, indented_code=False)) == 1
            if not _wants_an_answer(saved.text) or (alone and _awaits_its_source(saved)):
                return self._log(saved)
        return self._post(saved, saved.text)

    def _run_command(self, saved: SavedArrival) -> bool:
        """False if the message is no command."""
        if command := self._commands.meant_by(saved):
            self._log(saved)
            if command.rule.links == "captured":
                self.capture_links(replace(saved, text=command.words))
            with self._kit.writer.working_on("turn", saved.key):
                self._commands.run(command, replace(saved, about=self._about(saved)))
        return command is not None

    def _act_on_edit(self, saved: SavedArrival, before: str) -> None:
        text, memory = saved.text, self._kit.episodes
        route, thought = routing.by_rule(text), _to_remember(text)
        acts = route == "task" or thought.startswith("/") or routing.reminder_in(text) is not None
        links = not acts and self.capture_links(saved, before)
        if route == "full" and not acts and not links:
            return self._post(saved, text)
        self._log(saved)
        if not acts and (memory.amend(_to_remember(before), thought, saved.edits) or links):
            return None
        if thought != text and not acts:  # the edit has made it something to keep
            anew = replace(saved, key=digest(saved.key))
            return self._commands.run(Command("remember", thought), anew)
        return None if route == "short" else self._answer(saved, "chat.edit_too_late")

    def _act_on_voice(self, saved: SavedArrival, report: Report) -> None:
        private = self._kit.notes.is_private(saved.file)
        heard = self._transcribe(report, self._kit.vault.root / saved.file, private)
        spoken = replace(saved, text=f"{inert_line(heard)}\n\n{saved.text}".strip())
        if not heard:
            self._log(saved)
            self._answer(saved, "chat.no_speech")
        elif not self._run_command(spoken):
            self._post(saved, spoken.text)

    def _post(self, saved: SavedArrival, text: str) -> None:
        recording = saved.file if saved.attached == "voice" else ""
        reference = Reference(self._about(saved), saved.quoted, recording)
        self._unanswered.post(text, saved.channel, saved.key, sent=saved.sent, reference=reference)

    def _about(self, saved: SavedArrival) -> str:
        """The note that a message is about. From a phone, only a source's: anyone may name it."""
        kit, name = self._kit, saved.about
        if not name or name.startswith("/") or ".." in re.split(r"[/\\]", name):
            return ""
        if saved.channel == OBSIDIAN:
            return kit.written(name.removesuffix(".md")) or ""
        path = kit.index.resolve(name) or kit.written(name)
        note = unscreened(kit.notes).read(path) if path else None
        return note.path if note and note.get("agent_kind") else ""

    def _submit_file(self, saved: SavedArrival, before: str) -> None:
        words = "" if saved.outside else saved.text
        if saved.edits:
            return self._intake.put_words(saved.source, words, your_note.mark_of(before))
        if saved.file and self._kit.vault.stamp(saved.file):
            self._intake.submit([Capture(saved.source, file=saved.file, words=words)])
        else:  # the library has had it already
            self._intake.put_words(saved.source, words)
        return self._awaited_sources.expect(saved.source, saved, _awaits_its_source(saved))

    def _keep(self, saved: SavedArrival, before: str) -> None:
        opening = shortened(without_markup(re.sub(r"https?://\S+", "", saved.text[:500])), 60)
        named = self._attachments.title(saved)
        content = (saved.text if saved.outside else "", self._text_in(saved.file))
        plain_note = PlainNote(
            saved.album or saved.edits or saved.key,
            saved.attached or "message",
            named if saved.name else opening.rstrip("…") or named,
            self._kit.owner_time.wall(saved.sent).date(),
            saved.file,
            saved.sender,
            "\n\n".join(filter(None, content)),
        )
        if not saved.outside:
            plain_note = replace(plain_note, words=saved.text, replacing=your_note.mark_of(before))
        path = self._plain_notes.keep(plain_note)
        self._awaited_sources.kept(path, replace(saved, key=digest(plain_note.id, "kept")))

    def _text_in(self, path: str) -> str:
        file = self._kit.vault.root / path
        readable = path.endswith(NOTE_SUFFIXES) and file.stat().st_size < limits.TEXT_BYTES // 4
        return inert(encoding.decode(file.read_bytes())) if readable else ""

    def _log(self, saved: SavedArrival) -> None:
        """Add the message to the conversation, by which it is known if it comes again."""
        lines = [saved.text]
        if saved.attached:
            name = saved.file.rpartition("/")[2]  # alone, as a source's file is moved later
            shown = link_or_name(name) if name else inert_line(self._attachments.title(saved))
            lines.append(f"{_CLIP} {shown}")
        label = saved.channel
        if saved.edits or (saved.outside and not saved.unknown):
            remark = self._kit.say("chat.edited" if saved.edits else "chat.forwarded")
            label += f", {remark} {re.sub(r'[()]', '', markdown.escape(saved.sender))}".rstrip()
        mark = "f" if saved.outside or routing.is_pasted(saved.text) else "m"
        filed = self._kit.owner_time.filed(saved.sent)
        self._conversations.add(mark, saved.key, label, "\n\n".join(filter(None, lines)), filed)
        self._kit.inner_state.record_receipt(saved.edits or saved.key, "exchange")

    def _earlier_text(self, saved: SavedArrival) -> str:
        lines = self._conversations.recent() if saved.edits else []
        versions = [one for one in lines if one.by_owner and one.key.startswith(saved.edits)]
        last = next((one.text for one in reversed(versions) if one.key != saved.key), "")
        return re.sub(rf"(?:\A|\n\n){_CLIP} .*\Z", "", last)

    def _answer(self, saved: SavedArrival, sentence: str, **values: str) -> None:
        text = inert_line(self._kit.say(sentence, **values))
        self._awaited_sources.answer(saved, text, reply=True)


def _to_remember(text: str) -> str:
    return routing.after_opening(text, "keep") or re.sub(r"(?i)^/remember\s+", "", text)


def _wants_an_answer(text: str) -> bool:
    return routing.by_rule(text) in ("full", "task") or routing.reminder_in(text) is not None


def _is_pasted_document(text: str) -> bool:
    """A pasted text in which links merely occur, and with which nothing is asked."""
    told = _wants_an_answer(text) or routing.after_opening(text, "keep")
    return not told and is_document(text, indented_code=False)


def _awaits_its_source(saved: SavedArrival) -> bool:
    """A question that comes with a source is answered once that has been read."""
    asks = routing.by_rule(saved.text) == "full" and routing.reminder_in(saved.text) is None
    return asks and not saved.outside and not routing.is_pasted(saved.text)


def _is_prose(text: str) -> bool:
    """Whether a text has enough beside its links to be worth a note of its own."""
    return len(re.findall(r"\w+", re.sub(r"https?://\S+", "", text))) >= _PROSE_WORDS
