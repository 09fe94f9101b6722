"""WhatsApp as a channel: out through a gateway of the owner's, in by its webhook."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from vaultagent.channels.formatting import Formatted
from vaultagent.channels.interface import SAVED, WHATSAPP, ButtonRows, NotSent, Receive, Rejected
from vaultagent.channels.whatsapp import events
from vaultagent.channels.whatsapp.gateways import GATEWAYS
from vaultagent.channels.whatsapp.webhook import Webhook
from vaultagent.core import limits
from vaultagent.core.errors import Failure
from vaultagent.core.settings import Config
from vaultagent.core.wording import Message

_SHORTEST_SECRET = 16
_MARKS = {"bold": "*", "italic": "_", "strikethrough": "~", "code": "`", "pre": "```"}


class WhatsApp:
    name = WHATSAPP

    def __init__(self, config: Config) -> None:
        way_out = "whatsapp_command" if config.whatsapp == "cli" else "whatsapp_url"
        unset = [key for key in ("whatsapp_owner", way_out) if not getattr(config, key)]
        self.has_owner = not unset
        self.trouble = Message("whatsapp.unset", name=unset[0]) if unset else None
        if not unset and len(config.whatsapp_secret) < _SHORTEST_SECRET:
            self.trouble = Message("whatsapp.no_secret", length=_SHORTEST_SECRET)
        self._config = config
        self._gateway = GATEWAYS[config.whatsapp](config)
        self._webhook: Webhook | None = None

    def listen(self, receive: Receive, changed: Callable[[], None]) -> None:
        config = self._config

        def take(event: dict[str, Any]) -> None:
            if arrival := events.arrival_of(event, config.whatsapp_owner):
                receive(arrival)
                if not arrival.attachment or arrival.attachment.content is not None:
                    self.acknowledge(arrival.message)

        if self.trouble:
            return
        # wuzapi puts a file in the event itself.
        most = limits.WEBHOOK_FILE_BYTES if config.whatsapp == "wuzapi" else limits.WEBHOOK_BYTES
        try:
            self._webhook = Webhook(config.whatsapp_listen, config.whatsapp_secret, most, take)
        except OSError as error:
            address = config.whatsapp_listen
            self.trouble = Message("whatsapp.no_port", address=address, reason=error.strerror)
            changed()

    def collect(self, receive: Receive) -> None:
        """A gateway keeps nothing to be collected. It calls, or tries again later."""

    def close(self) -> None:
        if self._webhook:
            self._webhook.close()

    def acknowledge(self, message: str) -> None:
        def react() -> None:
            with suppress(Failure):
                self._gateway.react(message, SAVED)

        threading.Thread(target=react, daemon=True).start()

    def check(self) -> None:
        self._gateway.check()

    def typing(self) -> None:
        self._gateway.typing()

    def send(
        self, text: Formatted, buttons: ButtonRows = (), reply_to: str = "", silent: bool = False
    ) -> str:
        """WhatsApp has no buttons, so their commands are spelled out."""
        commands = [f"{one.label}: {one.command}" for row in buttons for one in row]
        self._gateway.text("\n\n".join(filter(None, [_marked(text), "\n".join(commands)])))
        return ""

    def send_picture(self, jpeg: bytes, caption: str) -> None:
        self._send_file(jpeg, "image/jpeg", caption)

    def send_voice(self, ogg: bytes) -> None:
        self._send_file(ogg, "audio/ogg", "")

    def revise(self, message: str, text: str) -> None:
        """No id is kept, so nothing is changed or taken back."""

    def withdraw(self, message: str) -> None: ...

    def download(self, handle: str, to: Path) -> None:
        self._gateway.download(handle, to)

    def _send_file(self, content: bytes, mime: str, caption: str) -> None:
        try:
            self._gateway.file(content, mime, caption)
        except NotSent as failure:  # some editions and engines send no files, and never will
            raise Rejected(failure.message) from None


def _marked(text: Formatted) -> str:
    opening: dict[int, str] = {}
    closing: dict[int, str] = {}
    for span in text.spans:
        mark = _MARKS.get(span.style, "")
        hidden = span.url and span.url != text.text[span.start : span.end]
        opening[span.start] = opening.get(span.start, "") + mark
        closing[span.end] = (f" ({span.url})" if hidden else mark) + closing.get(span.end, "")
    places = enumerate([*text.text, ""])
    return "".join(closing.get(at, "") + opening.get(at, "") + letter for at, letter in places)
