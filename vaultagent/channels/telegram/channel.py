"""Telegram as a channel. An update is confirmed only by the poll after the one that saved it."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import telegram

from vaultagent.channels.formatting import Formatted, units
from vaultagent.channels.interface import SAVED, TELEGRAM, ButtonRows, Json, Receive, Rejected
from vaultagent.channels.telegram import updates
from vaultagent.channels.telegram.client import BotClient
from vaultagent.channels.telegram.pairing import Pairing
from vaultagent.core import backoff
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Cancelled, Failure, explain
from vaultagent.core.settings import Config
from vaultagent.core.wording import Language, Message, say

_POLL_SECONDS = 50
_FIRST_REST, _LONGEST_REST = 0.25, 60
_BLIPS = 2  # failed polls in a row that are not worth a word
_CONFLICT_REST, _CONFLICT_SHOWN = 15, 120
_NO_PREVIEW = telegram.LinkPreviewOptions(is_disabled=True)

log = logging.getLogger(__name__)


class Telegram:
    name = TELEGRAM

    def __init__(
        self,
        config: Config,
        pairing: Pairing,
        language: Callable[[], Language],
        clock: Clock,
        menu: Sequence[str] = (),
    ) -> None:
        self.trouble: Message | None = None
        self._owner = config.telegram_owner or 0
        self._pairing = pairing
        self._language = language
        self._clock = clock
        self._client = BotClient(config.telegram_token, config.telegram_api_url, clock)
        self._closed = threading.Event()
        self._menu = menu  # the names of the commands that it publishes
        self._menu_language = ""
        self._bot_name = ""

    @property
    def has_owner(self) -> bool:
        return bool(self._owner)

    def listen(self, receive: Receive, changed: Callable[[], None]) -> None:
        threading.Thread(target=self._listen, args=(receive, changed), daemon=True).start()

    def collect(self, receive: Receive) -> None:
        try:
            self._poll(receive, 0)
        except (Failure, OSError) as error:
            self.trouble = explain(error)
        else:
            self.trouble = None

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def acknowledge(self, message: str) -> None:
        self._client.in_passing(
            lambda bot: bot.set_message_reaction(self._owner, int(message), SAVED)
        )

    def check(self) -> None:
        self._bot_name = self._client.call(lambda bot: bot.get_me()).username or ""

    def typing(self) -> None:
        self._client.call(lambda bot: bot.send_chat_action(self._owner, "typing"))

    def send(
        self, text: Formatted, buttons: ButtonRows = (), reply_to: str = "", silent: bool = False
    ) -> str:
        rows = [
            [telegram.InlineKeyboardButton(one.label, callback_data=one.command) for one in row]
            for row in buttons
        ]
        reply = None
        if reply_to.isdecimal():
            reply = telegram.ReplyParameters(int(reply_to), allow_sending_without_reply=True)
        try:
            sent = self._client.call(
                lambda bot: bot.send_message(
                    self._owner,
                    text.text,
                    entities=_entities(text) or None,
                    link_preview_options=_NO_PREVIEW,
                    reply_markup=telegram.InlineKeyboardMarkup(rows) if rows else None,
                    reply_parameters=reply,
                    disable_notification=silent or None,
                )
            )
        except Rejected:
            if not text.spans:
                raise
            return self.send(Formatted(text.text), buttons, reply_to, silent)
        return str(sent.message_id)

    def send_picture(self, jpeg: bytes, caption: str) -> None:
        self._client.call(
            lambda bot: bot.send_photo(
                self._owner, jpeg, caption, filename="frames.jpg", disable_notification=True
            )
        )

    def send_voice(self, ogg: bytes) -> None:
        self._client.call(lambda bot: bot.send_voice(self._owner, ogg, filename="reply.ogg"))

    def revise(self, message: str, text: str) -> None:
        self._client.call(
            lambda bot: bot.edit_message_text(
                text, self._owner, int(message), link_preview_options=_NO_PREVIEW
            )
        )

    def withdraw(self, message: str) -> None:
        self._client.in_passing(lambda bot: bot.delete_message(self._owner, int(message)))

    def download(self, handle: str, to: Path) -> None:
        async def fetching(bot: telegram.Bot) -> None:
            await (await bot.get_file(handle)).download_to_drive(to, read_timeout=120)

        try:
            self._client.call(fetching)
        except Failure as failure:
            if failure.message.key == "telegram.bad_token":  # to the library, any 404 is that
                failure.message = Message("chat.download_refused", channel="Telegram")
            raise

    def _listen(self, receive: Receive, changed: Callable[[], None]) -> None:
        failures, conflict = 0, float("-inf")
        while not self._closed.is_set():
            trouble, rest, began = None, 0.0, self._clock.ticks()
            try:
                # A short poll tells at once whether an outage is over.
                found = self._poll(receive, 0 if failures else _POLL_SECONDS)
                hasty = not found and not failures and self._clock.ticks() - began < _FIRST_REST
                failures, rest = 0, _FIRST_REST if hasty else 0
            except Cancelled:
                return
            except Exception as error:  # the thread's boundary
                if not isinstance(error, Failure | OSError):
                    log.exception("telegram")
                trouble, failures = explain(error), failures + 1
                rest = backoff.doubled(_FIRST_REST, _LONGEST_REST, failures - 1)
                rest = max(rest, getattr(error, "wait", 0))
                if trouble.key == "telegram.conflict":
                    conflict, rest = self._clock.ticks(), max(rest, _CONFLICT_REST)
                elif trouble.key == "chat.unreachable" and failures <= _BLIPS:
                    trouble = None
            # Two pollers take turns, so one good poll does not mean that the other has gone.
            if not trouble and self._clock.ticks() - conflict < _CONFLICT_SHOWN:
                trouble = self.trouble
            if repr(trouble) != repr(self.trouble):
                self.trouble = trouble
                changed()
            self._closed.wait(rest)

    def _poll(self, receive: Receive, seconds: int) -> bool:
        """Take updates until none is left. No offset is kept after that, because Telegram numbers
        them afresh after an idle week; what comes twice is known by its key.
        """
        self._show_code_or_menu()
        asked: Json = {"timeout": seconds, "allowed_updates": list(updates.KINDS)}
        while batch := self._client.call(
            lambda bot: bot.do_api_request("getUpdates", asked, read_timeout=seconds + 15),
            polling=True,
        ):
            for update in batch:
                self._take(update, receive)
            asked.update(offset=batch[-1]["update_id"] + 1, timeout=0)
        return "offset" in asked

    def _show_code_or_menu(self) -> None:
        language = self._language()
        if not self._owner:
            if not self._bot_name:
                self.check()
            self._pairing.show(self._bot_name)
        elif language != self._menu_language:
            self._menu_language = language
            menu = [(name, say(f"menu.{name}", language)) for name in self._menu]
            self._client.in_passing(lambda bot: bot.set_my_commands(menu))

    def _take(self, update: Json, receive: Receive) -> None:
        sender = updates.sender_of(update)
        if sender and not self._owner:
            self._pair(sender, update.get("message", {}))
        elif sender == self._owner and (arrival := updates.arrival_of(update)):
            receive(arrival)
            if press := update.get("callback_query"):
                self._release(press)
            elif not arrival.attachment:
                self.acknowledge(arrival.message)

    def _pair(self, sender: int, said: Json) -> None:
        if "forward_origin" not in said and self._pairing.accepts(sender, said.get("text", "")):
            self._owner = sender
            self._show_code_or_menu()
            with suppress(Failure):
                self.send(Formatted(say("pairing.welcome", self._language())))

    def _release(self, press: Json) -> None:
        """Stop the button's spinner, and take its row away."""
        self._client.in_passing(lambda bot: bot.answer_callback_query(press["id"]))
        rows = press["message"].get("reply_markup", {}).get("inline_keyboard", [])
        left = [row for row in rows if all(b.get("callback_data") != press["data"] for b in row)]
        if left != rows:
            markup = {"inline_keyboard": left}
            keyboard = telegram.InlineKeyboardMarkup.de_json(markup) if left else None
            edit = {"message_id": press["message"]["message_id"], "reply_markup": keyboard}
            self._client.in_passing(lambda bot: bot.edit_message_reply_markup(self._owner, **edit))


def _entities(text: Formatted) -> list[telegram.MessageEntity]:
    entities = []
    for span in text.spans:
        offset, length = units(text.text[: span.start]), units(text.text[span.start : span.end])
        entities.append(telegram.MessageEntity(span.style, offset, length, url=span.url or None))
    return entities
