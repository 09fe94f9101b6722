"""Agent/Outbox: what the agent has to tell the owner outside a turn, until it is delivered."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from vaultagent.channels.interface import OBSIDIAN
from vaultagent.core.errors import Failure
from vaultagent.mind.messages.conversations import ConversationLog
from vaultagent.mind.unscreened import Bookkeeper, Storage
from vaultagent.vault.folders.one_time import key_of
from vaultagent.vault.layout import OUTBOX
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.inert import inert_value
from vaultagent.vault.note import Note, number
from vaultagent.vault.privacy import derived, sources_read


@dataclass(frozen=True)
class Delivery:
    """How a message is to reach the owner. With no `channel`, any that is on will do."""

    channel: str = ""
    reply_to: str = ""
    buttons: tuple[str, ...] = ()  # each a row of commands, such as "done snooze"
    about: str = ""  # the id that those commands act on
    frames_of: str = ""  # a video's note
    heard: str = ""  # the voice note that it answers
    on_time: bool = False  # the owner asked for it, so no quiet holds it back

    @classmethod
    def of(cls, note: Note) -> "Delivery":
        return cls(
            note.get("agent_channel"),
            note.get("agent_reply_to"),
            tuple(properties.texts_of(note.properties.get("agent_buttons"))),
            note.get("agent_about"),
            note.get("agent_frames_of"),
            note.get("agent_heard"),
            note.ticked("agent_on_time"),
        )

    def fields(self) -> dict[str, properties.Value | None]:
        values = vars(self) | {"heard": inert_value(self.heard)}
        return {f"agent_{name}": value or None for name, value in values.items()}


class Outbox(Bookkeeper):
    def __init__(self, storage: Storage, conversations: ConversationLog) -> None:
        super().__init__(storage)
        self.folder = self._one_time_folder(OUTBOX)
        self._conversations = conversations

    def tell(
        self,
        title: str,
        text: str,
        key: str,
        outside: bool = False,
        delivery: Delivery | None = None,
        gist: str = "",
        about: Sequence[str] = (),
    ) -> None:
        """`text` is Markdown that is safe already. What was told under `key` is not told again.

        The conversation gets `gist` in its place, if the text is only a copy of some note.
        The message is as private as the notes that it links to or is `about` later become.
        """
        with self._writer.turn():
            if self._conversations.reply(key) or self.folder.has_finished(key):
                return
            if delivery and delivery.channel == OBSIDIAN:
                self._conversations.add("x" if outside else "r", key, OBSIDIAN, gist or text)
                return
            last = max((number(note, "agent_order") for note in self.waiting()), default=0)
            fields = {
                "agent_id": key,
                "agent_time": self._owner_time.stored(),
                "agent_order": int(last) + 1,
                "agent_origin": "outside" if outside else None,
                **(delivery or Delivery()).fields(),
            }
            note = properties.compose(fields, f"{text}\n")
            path = self.folder.place(title, key, digits=10)
            sources = filter(self._is_public, [*about, *derived.linked_in(text)])
            self._writer.list_sources(sorted({sources_read.copied(path, one) for one in sources}))
            self._writer.create(path, note, key)
            self._conversations.add("x" if outside else "r", key, "outbox", gist or text)

    def ensure_recorded(self, note: Note) -> None:
        """Add a message to the conversation, if a crash left it out or the owner wrote it."""
        key = key_of(note)
        if not self._conversations.reply(key):
            mark = "x" if note.is_outside else "r"
            self._conversations.add(mark, key, "outbox", note.body.strip())

    def waiting(self) -> list[Note]:
        return self.folder.notes(broken_too=True)

    def _is_public(self, name: str) -> bool:
        """A link to a note that is private already, as in a receipt, must not hold a reply back."""
        with suppress(Failure, OSError):
            return not any(map(self._vault.privacy.withholds, (name, f"{name}.md")))
        return False
