"""What Bot API 10.1 accepts, for the methods that the agent uses.

`python -m tests.benchmarks telegram` checks FIELDS against the published specification.
"""

import io
import json
import re

from PIL import Image

# Each field's type. A star marks the required ones.
_SENDING = {"chat_id*": int, "disable_notification": bool, "reply_parameters": dict}
FIELDS = {
    "getMe": {},
    "getUpdates": {"offset": int, "limit": int, "timeout": int, "allowed_updates": list},
    "getFile": {"file_id*": str},
    "sendMessage": _SENDING
    | {"text*": str, "entities": list, "link_preview_options": dict, "reply_markup": dict},
    "sendPhoto": _SENDING | {"photo*": bytes, "caption": str},
    "sendVoice": _SENDING | {"voice*": bytes},
    "sendChatAction": {"chat_id*": int, "action*": str},
    "setMessageReaction": {"chat_id*": int, "message_id*": int, "reaction": list},
    "editMessageText": {
        "chat_id": int,
        "message_id": int,
        "text": str,
        "link_preview_options": dict,
    },
    "editMessageReplyMarkup": {"chat_id": int, "message_id": int, "reply_markup": dict},
    "deleteMessage": {"chat_id*": int, "message_id*": int},
    "answerCallbackQuery": {"callback_query_id*": str},
    "setMyCommands": {"commands*": list},
}
OBJECTS = {
    "entities": ("MessageEntity", {"type*": str, "offset*": int, "length*": int, "url": str}),
    "link_preview_options": ("LinkPreviewOptions", {"is_disabled": bool}),
    "reply_parameters": (
        "ReplyParameters",
        {"message_id*": int, "allow_sending_without_reply": bool},
    ),
    "reply_markup": ("InlineKeyboardMarkup", {"inline_keyboard*": list}),
    "button": ("InlineKeyboardButton", {"text*": str, "callback_data": str}),
    "reaction": ("ReactionTypeEmoji", {"type*": str, "emoji*": str}),
    "commands": ("BotCommand", {"command*": str, "description*": str}),
}
STYLES = ("bold", "italic", "strikethrough", "code", "pre", "blockquote", "text_link")
REACTIONS = ("👍", "👌", "👀", "✍")


class Refused(Exception):
    pass


def units(text):
    return len(text.encode("utf-16-le")) // 2


def checked(method, given):
    """The call's values. Those that are not text or files arrive as JSON."""
    kinds = {name.rstrip("*"): kind for name, kind in FIELDS[method].items()}
    call = {
        name: value if kinds.get(name, str) in (str, bytes) else json.loads(value)
        for name, value in given.items()
    }
    _shape(call, FIELDS[method])
    buttons = [b for row in call.get("reply_markup", {}).get("inline_keyboard", ()) for b in row]
    for name, value in (call | {"button": buttons}).items():
        for item in (value if isinstance(value, list) else [value]) if name in OBJECTS else ():
            _shape(item, OBJECTS[name][1])
    if "text" in call:
        _text(call["text"], call.get("entities", ()))
    _need(units(call.get("caption", "")) <= 1024, "message caption is too long")
    _need(all(1 <= len(b["callback_data"].encode()) <= 64 for b in buttons), "BUTTON_DATA_INVALID")
    _need(all(one["emoji"] in REACTIONS for one in call.get("reaction", ())), "REACTION_INVALID")
    _need(call.get("action", "typing") in ("typing", "record_voice"), "wrong parameter action")
    _need(1 <= call.get("limit", 100) <= 100, "wrong limit")
    for one in call.get("commands", ()):
        fits = re.fullmatch("[a-z0-9_]{1,32}", one["command"]) and len(one["description"]) <= 256
        _need(fits and one["description"], "BOT_COMMAND_INVALID")
    if "photo" in call:
        size = Image.open(io.BytesIO(call["photo"])).size
        fits = len(call["photo"]) <= 10**7 and sum(size) <= 10_000 and max(size) <= 20 * min(size)
        _need(fits, "PHOTO_INVALID_DIMENSIONS")
    if "voice" in call:
        _need(call["voice"][:4] == b"OggS" and b"OpusHead" in call["voice"][:99], "not a voice")
    return call


def _text(text, entities):
    _need(text.strip(), "message text is empty")
    _need(units(text) <= 4096, "message is too long")
    _need(len(entities) <= 100, "entities past the hundredth are ignored")
    for one in entities:
        start, end = 2 * one["offset"], 2 * (one["offset"] + one["length"])
        _need(one["type"] in STYLES and 0 <= start < end <= 2 * units(text), "wrong entity")
        _need(
            "\ufffd" not in text.encode("utf-16-le")[start:end].decode("utf-16-le", "replace")
            or "\ufffd" in text,
            "entity ends in the middle of a UTF-16 symbol",
        )
        _need((one["type"] == "text_link") == ("://" in one.get("url", "")), "wrong entity URL")


def _shape(value, fields):
    kinds = {name.rstrip("*"): kind for name, kind in fields.items()}
    for name, given in value.items():
        _need(type(given) is kinds.get(name), f"{name} is unknown or of the wrong type")
    for name in fields:
        _need(not name.endswith("*") or name[:-1] in value, f"{name[:-1]} is required")


def _need(condition, complaint):
    if not condition:
        raise Refused(f"Bad Request: {complaint}")
