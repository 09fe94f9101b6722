"""What the rest of the agent asks of a chat service."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Protocol

from vaultagent.channels.formatting import Formatted
from vaultagent.core.errors import Failure, NeedsOwner, TryLater
from vaultagent.core.wording import Message

TELEGRAM, WHATSAPP = "telegram", "whatsapp"
CHANNELS = (TELEGRAM, WHATSAPP)
OBSIDIAN = "obsidian"  # the plugin, which writes its arrivals itself and reads the conversation
SAVED = "👌"  # the reaction to a message that is in the vault

Json = dict[str, Any]
AttachmentKind = Literal["voice", "photo", "audio", "video", "file"]


@dataclass(frozen=True)
class Attachment:
    kind: AttachmentKind
    handle: str = ""  # what the channel needs to download it
    name: str = ""  # chosen by the sender
    mime: str = ""
    content: bytes | None = None  # if it came with the message


@dataclass(frozen=True)
class Arrival:
    """A message from the owner. A pressed button arrives as the command that it stands for."""

    channel: str
    key: str  # the same however often it is delivered, and for its edits
    message: str  # the channel's id for it
    sent: datetime | None = None
    text: Formatted = field(default_factory=Formatted)
    attachment: Attachment | None = None
    album: str = ""
    forwarded_from: str | None = None
    edit: str = ""  # tells one edit from another
    quoted: str = ""  # the message that it replies to
    unknown: str = ""  # the name of a kind that is not read
    raw: str = ""  # such a message as it came, in JSON


@dataclass(frozen=True)
class Button:
    label: str
    command: str


ButtonRows = Sequence[Sequence[Button]]  # those in one row are alternatives

# Returns once the message is on disk, and raises if it is not.
Receive = Callable[[Arrival], None]


class NotSent(TryLater):
    """Certainly nothing arrived, and the cause would stop any other message too."""


class Unsure(Failure):
    """The request went out and no answer came, so it may have been carried out."""


class Rejected(NeedsOwner):
    """The service is up and refuses this one thing."""


class Channel(Protocol):
    """Calls that reach the service raise NotSent, Unsure or Rejected, with no secret in them."""

    name: str
    trouble: Message | None  # why nothing is being received

    @property
    def has_owner(self) -> bool: ...

    def listen(self, receive: Receive, changed: Callable[[], None]) -> None:
        """Receive in the background until closed. `changed` is called when `trouble` changes."""

    def collect(self, receive: Receive) -> None:
        """Receive what is waiting now."""

    def close(self) -> None: ...

    def acknowledge(self, message: str) -> None:
        """React with SAVED, without waiting. The channel does so itself unless a file is due."""

    def check(self) -> None:
        """A request that changes nothing, to learn whether an outage is over."""

    def typing(self) -> None: ...

    def send(
        self, text: Formatted, buttons: ButtonRows = (), reply_to: str = "", silent: bool = False
    ) -> str:
        """Returns the message's id."""

    def send_picture(self, jpeg: bytes, caption: str) -> None: ...

    def send_voice(self, ogg: bytes) -> None: ...

    def revise(self, message: str, text: str) -> None: ...

    def withdraw(self, message: str) -> None: ...

    def download(self, handle: str, to: Path) -> None: ...
