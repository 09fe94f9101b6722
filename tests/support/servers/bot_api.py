"""The Telegram Bot API on loopback, and the owner's phone at the other end of it."""

import json
import threading
import time
from email import message_from_bytes, policy
from itertools import count
from urllib.parse import parse_qsl

from tests.support.servers import bot_rules
from tests.support.servers.bot_rules import Refused, units
from tests.support.servers.site import Reply, Site

SECRET = "AAFtest-secret_half-of-the-token-0123"
TOKEN = f"7000001:{SECRET}"
OWNER = 4_503_599_627_370_001  # ids take 52 bits
BOT = {"id": 7000001, "is_bot": True, "first_name": "Vault", "username": "vault_test_bot"}
CHANNEL_POST = {
    "type": "channel",
    "date": 1_900_000_000,
    "message_id": 7,
    "chat": {"id": -100123, "type": "channel", "title": "Garden (news)"},
}
DROP_BEFORE, DROP_AFTER = "hang up, having done nothing", "do it, then hang up"


def error(status, description, **parameters):
    body = {"ok": False, "error_code": status, "description": description}
    body |= {"parameters": parameters} if parameters else {}
    return Reply(json.dumps(body), "application/json", status)


def slow_down(seconds):
    return error(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)


def entity(text, words, kind, **more):
    offset = units(text[: text.index(words)])
    return {"type": kind, "offset": offset, "length": units(words), **more}


class BotApi(Site):
    """`faults[method]` lists what its next calls meet: a Reply, a drop, or a function to run."""

    def __init__(self):
        super().__init__()
        self.settings = {
            "VAULTAGENT_TELEGRAM_TOKEN": TOKEN,
            "VAULTAGENT_TELEGRAM_OWNER": str(OWNER),
            "VAULTAGENT_TELEGRAM_API_URL": self.base,
        }
        self.routes = _Routes(self._answer)
        self.pending, self.calls, self.refused = [], [], []
        self.messages = {}  # the bot's, by id, as they stand in the chat
        self.reacted = {}  # when each of the owner's first got a reaction
        self.faults = {}
        self.fault_for = lambda method: (self.faults.get(method) or [None]).pop(0)
        self.update_ids, self._message_ids = count(500), count(1)
        self._files, self._allowed, self._chats = {}, [], {OWNER}
        self._changed, self._poller = threading.Condition(), None

    @property
    def texts(self):
        return [one["text"] for one in list(self.messages.values()) if "text" in one]

    @property
    def last(self):
        return next(one for one in reversed(self.messages.values()) if "text" in one)

    def called(self, method):
        return [call for name, call in self.calls if name == method]

    def buttons(self, message):
        rows = message.get("reply_markup", {}).get("inline_keyboard", ())
        return {button["text"]: button["callback_data"] for row in rows for button in row}

    def say(self, text=None, sender=OWNER, **fields):
        self._chats.add(sender)
        message = self._message(sender, {"id": sender, "is_bot": False, "first_name": "Ana"})
        message |= ({"text": text} if text else {}) | fields
        self.update(message=message)
        return message

    def attach(self, kind, content, caption=None, name=None, **fields):
        number = f"file-{len(self._files)}"
        self._files[number] = content
        file = {"file_id": number, "file_unique_id": number, "file_size": len(content)}
        file |= {"file_name": name} if name else {}
        if kind == "photo":
            small = {"file_id": "small", "file_unique_id": "s", "width": 9, "height": 9}
            file = [small, file | {"width": 80, "height": 80}]
        return self.say(**{kind: file}, **({"caption": caption} if caption else {}), **fields)

    def edit(self, message, **fields):
        message |= fields | {"edit_date": message.get("edit_date", message["date"]) + 1}
        self.update(edited_message=message)

    def press(self, message, label, sender=OWNER):
        who = {"id": sender, "is_bot": False, "first_name": "Ana"}
        press = {"id": str(next(self._message_ids)), "from": who, "chat_instance": "1"}
        self.update(
            callback_query=press | {"message": message, "data": self.buttons(message)[label]}
        )

    def update(self, **content):
        with self._changed:
            if not self._allowed or content.keys() <= set(self._allowed):
                self.pending.append(
                    json.loads(json.dumps({"update_id": next(self.update_ids), **content}))
                )
            self._changed.notify_all()

    def _message(self, chat, sender):
        chat = {"id": chat, "type": "private"}
        return {
            "message_id": next(self._message_ids),
            "date": int(time.time()),
            "chat": chat,
            "from": sender,
        }

    def _answer(self, handler):
        path = handler.path.replace("%3A", ":")
        method, given = path.rpartition("/")[2], _form(handler)
        if path.startswith(f"/file/bot{TOKEN}/"):
            return (self.fault_for("download") or Reply(self._files[method]))(handler)
        if path != f"/bot{TOKEN}/{method}":
            return error(401, "Unauthorized")(handler)
        try:
            if method not in bot_rules.FIELDS:
                raise Refused("Not Found")
            call = bot_rules.checked(method, given)
        except Refused as refusal:
            self.refused.append((method, str(refusal)))
            return error(400, str(refusal))(handler)
        fault = self.fault_for(method)
        if isinstance(fault, Reply) or fault == DROP_BEFORE:
            return fault(handler) if callable(fault) else None
        self.calls.append((method, call))
        result = getattr(self, f"_{method}", lambda _: True)(call)
        if callable(fault):
            fault()
        if not isinstance(result, Reply):
            result = Reply(json.dumps({"ok": True, "result": result}), "application/json")
        return None if fault == DROP_AFTER else result(handler)

    def _getMe(self, call):
        return BOT

    def _getUpdates(self, call):
        with self._changed:
            self._allowed = call.get("allowed_updates", self._allowed)
            self._poller = me = object()
            self._changed.notify_all()
            deadline = time.monotonic() + call.get("timeout", 0)
            while self._poller is me:
                self.pending = [u for u in self.pending if u["update_id"] >= call.get("offset", 0)]
                if self.pending or not self._changed.wait(max(0, deadline - time.monotonic())):
                    return self.pending[: call.get("limit", 100)]
        return error(409, "Conflict: terminated by other getUpdates request")

    def _getFile(self, call):
        name = call["file_id"]
        if len(self._files[name]) > 20 * 2**20:
            return error(400, "Bad Request: file is too big")
        return {"file_id": name, "file_unique_id": name, "file_path": f"documents/{name}"}

    def _sendMessage(self, call):
        if call["chat_id"] not in self._chats:  # a bot cannot write first
            return error(400, "Bad Request: chat not found")
        shown = {k: call[k] for k in ("text", "entities", "reply_markup", "caption") if k in call}
        message = self._message(call["chat_id"], BOT) | shown
        self.messages[message["message_id"]] = message
        return message

    _sendPhoto = _sendVoice = _sendMessage

    def _editMessageText(self, call):
        if not (message := self.messages.get(call["message_id"])):
            return error(400, "Bad Request: message to edit not found")
        message.pop("reply_markup", None)
        message |= {k: call[k] for k in ("text", "reply_markup") if k in call}
        return message

    _editMessageReplyMarkup = _editMessageText

    def _deleteMessage(self, call):
        found = self.messages.pop(call["message_id"], None)
        return True if found else error(400, "Bad Request: message to delete not found")

    def _setMessageReaction(self, call):
        self.reacted.setdefault(call["message_id"], time.perf_counter())
        return True


class _Routes(dict):
    def __init__(self, answer):
        self.get = lambda path, otherwise: answer


def _form(handler):
    body = handler.rfile.read(length := int(handler.headers.get("Content-Length", 0)))
    if len(body) < length:  # its sender was killed, which is no wrong call
        raise ConnectionResetError
    kind = handler.headers.get("Content-Type", "")
    if not kind.startswith("multipart/"):
        return dict(parse_qsl(body.decode(), keep_blank_values=True))
    whole = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body, policy=policy.HTTP)
    return {
        part.get_param("name", header="content-disposition"): (
            part.get_payload(decode=True)
            if part.get_filename()
            else part.get_payload(decode=True).decode()
        )
        for part in whole.iter_parts()
    }
