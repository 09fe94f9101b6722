"""What a turn works with, and what it has read and done so far."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from vaultagent.brain.prompts import enclosed
from vaultagent.core.wording import Message
from vaultagent.mind.citing.seen import Seen
from vaultagent.mind.turn.kit import Kit
from vaultagent.search.finder import Hit
from vaultagent.vault import names
from vaultagent.vault.layout import AGENT, RECORDS
from vaultagent.vault.markup import markdown, stretches
from vaultagent.vault.note import Note
from vaultagent.vault.privacy import sources_read


@dataclass
class Turn:
    kit: Kit
    key: str
    asked: str = ""
    given: frozenset[str] = frozenset()  # the links that the owner sent
    outside: bool = False  # it has read text that the owner did not write
    first_hand: bool = False  # it is kept clear of outside text, to do what the owner asks for
    about: str = ""  # the note that the owner is asking about
    quoted: str = ""  # the message that they are replying to
    sent: datetime | None = None  # when the owner sent it, from which "tomorrow" counts
    receipts: list[Message] = field(default_factory=list)
    times: list[datetime] = field(default_factory=list)  # that it has scheduled something for
    uses: Counter[str] = field(default_factory=Counter)
    sent_back: bool = False  # a tool has refused a text of its for its citations
    unchecked: bool = False  # its reader writes links itself, so only ids that exist are shown

    def wrap_untrusted(self, text: str) -> str:
        """Wrap outside text for the model, and mark the turn as having read some."""
        self.seen.other_texts.append(text)
        return self._wrapped(text)

    def _wrapped(self, text: str) -> str:
        self.outside = True
        return enclosed("outside", text)

    def drew_on(self, path: str, text: str = "") -> None:
        """What the turn writes from now on is as private as this note is, or becomes."""
        sources_read.saw(path, text)

    @cached_property
    def seen(self) -> Seen:
        """What the model has been shown, against which its text is checked."""
        return Seen(self.kit.notes, "") if self.unchecked else self.kit.nothing_seen()

    def link_to(self, hit: Hit) -> str:
        """The link to a passage's block. Its id is in the note only once it has been checked."""
        source = self.seen.source(hit.path)
        if source is None:
            return markdown.wikilink(hit.path)
        blocks = source.between(hit.line_start, hit.line_end)
        self.seen.add(source, blocks)
        return source.link(blocks[0] if blocks else None)

    def shown(self, hit: Hit) -> str:
        """A passage, under the link by which to cite it."""
        self.drew_on(hit.path, hit.text)
        text = f"{self.link_to(hit)} ({hit.date}) {hit.heading}".rstrip()
        words = stretches.unescaped(hit.text) if names.within(hit.path, AGENT) else hit.text
        text += f"\n{words}"
        return self._wrapped(text) if hit.outside else text

    def shown_note(
        self, note: Note, first_line: int | None = None, last_line: int | None = None
    ) -> str:
        """A note, or these lines of its file, with the id by which to cite each block.

        Lines count from 1, as a hit's do, and both ends are inside.
        """
        source = self.seen.source_of(note)
        span = (first_line or 1, last_line or note.text.count("\n") + 1)
        self.seen.add(source, source.between(*span))
        words = source.with_ids_shown(*span).strip("\n")
        words = stretches.unescaped(words) if names.is_within(note.path, RECORDS) else words
        self.drew_on(note.path, words)
        text = f"{markdown.wikilink(note.path)}\n{words}"
        return self._wrapped(text) if note.holds_outside_text else text

    def add_receipt(self, key: str, /, **values: object) -> str:
        """A receipt, which the owner sees under the reply. Returns it for the model."""
        self.receipts.append(Message(key, **values))
        return self.receipts[-1].render("en")
