"""Act on a saved chat message: its links and files to the library, its words to the conversation.

Every step can be repeated without harm, so a crash anywhere leaves one of each result.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from vaultagent.core import limits
from vaultagent.core.cache import digest
from vaultagent.core.progress import Report
from vaultagent.core.wording import say
from vaultagent.library import your_note
from vaultagent.library.captures import NOTE_SUFFIXES, Capture, link_capture
from vaultagent.library.desk import Desk
from vaultagent.library.keepsakes import Keepsake, Keepsakes
from vaultagent.library.links import links_in
from vaultagent.mind import classifier
from vaultagent.mind.chat.arrivals import Saved
from vaultagent.mind.chat.attachments import Attachments
from vaultagent.mind.chat.commands import Commands
from vaultagent.mind.chat.tidings import Tidings
from vaultagent.mind.mailbox import Mailbox, Reference
from vaultagent.mind.memory import shortened
from vaultagent.mind.record import Record
from vaultagent.mind.turn import Kit
from vaultagent.search.passages import plain
from vaultagent.vault import encoding, markdown
from vaultagent.vault.inert import inert, inert_line, link_or_name

# From a recording, and whether it is private, to its words.
Hear = Callable[[Report, Path, bool], str]

_CLIP = "📎"


class Reception:
    def __init__(
        self,
        kit: Kit,
        mailbox: Mailbox,
        record: Record,
        desk: Desk,
        keepsakes: Keepsakes,
        attachments: Attachments,
        tidings: Tidings,
        commands: Commands,
        hear: Hear,
    ) -> None:
        self._kit = kit
        self._mailbox = mailbox
        self._record = record
        self._desk = desk
        self._keepsakes = keepsakes
        self._attachments = attachments
        self._tidings = tidings
        self._commands = commands
        self._hear = hear

    def act_on(self, saved: Saved, report: Report) -> None:
        before = self._earlier_text(saved)
        if saved.edits and (before == saved.text or saved.unknown):
            return None  # a change that nobody typed, such as a moving location
        if saved.attached == "voice" and saved.file and not saved.edits:
            return self._listen(saved, report)
        if not (saved.outside or saved.attached):
            return self._read(saved, before)
        self._note_down(saved)
        links = self._capture(saved, before)
        if saved.unknown:
            self._answer(saved, "chat.unknown", kind=saved.unknown.replace("_", " "))
        elif saved.lost:
            self._answer(saved, "chat.lost", reason=saved.lost)
        elif saved.source:
            words = "" if saved.outside else saved.text
            self._hand_in(saved, [Capture(saved.source, file=saved.file, words=words)], [before])
        elif saved.attached != "voice" and (saved.file or not links):
            self._keep(saved, before)
        return None

    def _read(self, saved: Saved, before: str) -> None:
        """The owner's own words, with no file."""
        if not saved.edits and (command := self._commands.meant_by(saved)):
            self._note_down(saved)
            return self._commands.run(command, saved)
        route, text = classifier.by_rule(saved.text), saved.text
        acts = route == "task" or text.startswith("/") or classifier.reminder_in(text) is not None
        if saved.edits and acts:
            self._note_down(saved)
            return self._answer(saved, "chat.edit_too_late")
        links = route != "task" and self._capture(saved, before)
        if (links and route == "capture" and not acts) or (saved.edits and route != "full"):
            self._note_down(saved)
            if saved.edits:
                self._kit.memory.amend(_thought(before), _thought(text), saved.edits)
            return None
        return self._post(saved, text)

    def _listen(self, saved: Saved, report: Report) -> None:
        vault = self._kit.vault
        heard = self._hear(report, vault.root / saved.file, vault.is_private(saved.file))
        if heard:
            self._post(saved, f"{inert_line(heard)}\n\n{saved.text}".strip())
        else:
            self._note_down(saved)
            self._answer(saved, "chat.no_speech")

    def _post(self, saved: Saved, text: str) -> None:
        about = self._kit.index.resolve(saved.about) if saved.about else None
        about = about or self._kit.written(saved.about)
        reference = Reference(about or "", saved.quoted, saved.file)
        self._mailbox.post(text, saved.channel, saved.key, sent=saved.sent, reference=reference)

    def _capture(self, saved: Saved, before: str) -> bool:
        """Whether it has links. A stranger's words around one are not the owner's note."""
        now, old = (links_in(text, indented_code=False) for text in (saved.text, before))
        owners = not saved.outside and not classifier.is_pasted(saved.text)
        captures = [link_capture(url, words if owners else "") for url, words in now.items()]
        earlier = [link_capture(url, old[url]).words if url in old else None for url in now]
        self._hand_in(saved, captures, earlier)
        return bool(now)

    def _hand_in(
        self, saved: Saved, captures: list[Capture], earlier: Sequence[str | None]
    ) -> None:
        """`earlier` has the words that each had before an edit, or None for one that is new."""
        pairs = [
            (one, old if saved.edits else None) for one, old in zip(captures, earlier, strict=True)
        ]
        new = [capture for capture, old in pairs if old is None]
        if new:
            self._desk.hand_in(new)
        for capture, old in pairs:
            if old is None:
                self._tidings.expect(capture.id, saved)
            else:
                self._desk.put_words(capture.id, capture.words, your_note.mark_of(old))

    def _keep(self, saved: Saved, before: str) -> None:
        opening = shortened(plain(re.sub(r"https?://\S+", "", saved.text[:500])), 60)
        named = self._attachments.title(saved)
        content = (saved.text * saved.outside, self._text_in(saved.file))
        keepsake = Keepsake(
            saved.album or saved.edits or saved.key,
            saved.attached or "message",
            named if saved.name else opening.rstrip("…") or named,
            self._kit.calendar.wall(saved.sent).date(),
            saved.file,
            saved.sender,
            "\n\n".join(filter(None, content)),
        )
        if not saved.outside:
            keepsake = replace(keepsake, words=saved.text, replacing=your_note.mark_of(before))
        path = self._keepsakes.keep(keepsake)
        self._tidings.kept(path, replace(saved, key=digest(keepsake.id, "kept")))

    def _text_in(self, path: str) -> str:
        file = self._kit.vault.root / path
        readable = path.endswith(NOTE_SUFFIXES) and file.stat().st_size < limits.TEXT_BYTES // 4
        return inert(encoding.decode(file.read_bytes())) if readable else ""

    def _note_down(self, saved: Saved) -> None:
        """The conversation gets the message, and with it the proof that it has come before."""
        lines = [saved.text]
        if saved.attached:
            name = saved.file.rpartition("/")[2]  # alone, as a source's file is moved later
            shown = link_or_name(name) if name else inert_line(self._attachments.title(saved))
            lines.append(f"{_CLIP} {shown}")
        label = saved.channel
        if saved.edits or (saved.outside and not saved.unknown):
            remark = say("chat.edited" if saved.edits else "chat.forwarded", self._kit.language)
            label += f", {remark} {re.sub(r'[()]', '', markdown.escape(saved.sender))}".rstrip()
        mark = "f" if saved.outside or classifier.is_pasted(saved.text) else "m"
        self._record.add(mark, saved.key, label, "\n\n".join(filter(None, lines)), saved.sent)
        self._kit.life.earn(saved.edits or saved.key, "exchange")

    def _earlier_text(self, saved: Saved) -> str:
        lines = self._record.recent() if saved.edits else []
        versions = [one for one in lines if one.by_owner and one.key.startswith(saved.edits)]
        last = next((one.text for one in reversed(versions) if one.key != saved.key), "")
        return re.sub(rf"(?:\A|\n\n){_CLIP} .*\Z", "", last)

    def _answer(self, saved: Saved, sentence: str, **values: str) -> None:
        text = inert_line(say(sentence, self._kit.language, **values))
        self._tidings.answer(saved, text, reply=True)


def _thought(text: str) -> str:
    return classifier.after_opening(text, "keep") or text
