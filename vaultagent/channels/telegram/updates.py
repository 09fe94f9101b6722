"""Read a Bot API update. It is taken as JSON, so that a kind newer than the library is kept too."""

import json
from datetime import UTC, datetime

from vaultagent.channels.formatting import Formatted, Span
from vaultagent.channels.interface import TELEGRAM, Arrival, Attachment, AttachmentKind, Json
from vaultagent.channels.telegram import rich_message
from vaultagent.core.cache import digest

KINDS = ("message", "edited_message", "callback_query")

# An animation comes with a `document` as well, which is how it is kept.
_FILES: dict[str, tuple[AttachmentKind, str]] = {
    "voice": ("voice", "audio/ogg"),
    "video_note": ("voice", "video/mp4"),
    "photo": ("photo", "image/jpeg"),
    "audio": ("audio", "audio/mpeg"),
    "video": ("video", "video/mp4"),
    "document": ("file", ""),
}
_ENVELOPE = {"message_id", "message_thread_id", "from", "chat", "date", "edit_date", "via_bot"}
_ENVELOPE |= {"forward_origin", "reply_to_message", "external_reply", "quote", "media_group_id"}
_ENVELOPE |= {"caption", "caption_entities", "has_protected_content", "is_topic_message"}
_NOT_SAID = {"pinned_message", "message_auto_delete_timer_changed", "write_access_allowed"}
_NOT_SAID |= {"chat_background_set"}


def sender_of(update: Json) -> int | None:
    """None unless it comes from a person's own private chat with the bot."""
    event: Json = next(filter(None, map(update.get, KINDS)), {})
    sender, chat = event.get("from", {}).get("id"), event.get("message", event).get("chat", {})
    return sender if chat.get("type") == "private" and chat.get("id") == sender else None


def arrival_of(update: Json) -> Arrival | None:
    """None for what nobody said, such as the pinning of a message."""
    if press := update.get("callback_query"):
        message, command = str(press["message"]["message_id"]), press.get("data", "")
        key = digest(TELEGRAM, message, command)  # a double tap counts once
        return Arrival(TELEGRAM, key, message, text=Formatted(command)) if command else None
    said = update.get("message") or update["edited_message"]
    if _NOT_SAID & said.keys():
        return None
    # Another bot numbers its messages from 1 again, so the date is part of the key.
    key = digest(TELEGRAM, str(said["chat"]["id"]), str(said["message_id"]), str(said.get("date")))
    try:
        return _read(said, key, "edited_message" in update)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
        return Arrival(TELEGRAM, key, str(said["message_id"]), unknown="?", raw=_raw(said))


def _read(said: Json, key: str, edited: bool) -> Arrival:
    text, attachment = _text(said), _attachment(said)
    known = attachment or "text" in said or ("rich_message" in said and text.text)
    others = [name for name in said if name not in _ENVELOPE and not name.startswith("forward_")]
    return Arrival(
        TELEGRAM,
        key,
        str(said["message_id"]),
        sent=datetime.fromtimestamp(said.get("edit_date") or said["date"], UTC),
        text=text,
        attachment=attachment,
        album=str(said.get("media_group_id", "")),
        forwarded_from=_origin(said),
        edit=digest(str(said.get("edit_date")), repr(text)) if edited else "",
        quoted=_quoted(said),
        unknown="" if known else next(iter(others), "?"),
        raw="" if known else _raw(said),
    )


def _text(said: Json) -> Formatted:
    if rich := said.get("rich_message"):
        return rich_message.read(rich)
    text = said.get("text") or said.get("caption") or ""
    encoded = text.encode("utf-16-le", "surrogatepass")

    def characters(units: int) -> int:
        return len(encoded[: 2 * units].decode("utf-16-le", "replace"))

    spans = []
    for entity in said.get("entities") or said.get("caption_entities") or ():
        start, end = characters(entity["offset"]), characters(entity["offset"] + entity["length"])
        spans.append(Span(entity["type"], start, end, entity.get("url", "")))
    if [(span.style, span.end - span.start) for span in spans] == [("url", len(text))]:
        return Formatted(text if "://" in text else f"https://{text}")
    return Formatted(text, tuple(spans))


def _quoted(said: Json) -> str:
    """The part that the owner picked comes first. Buttons are spelled out, as on WhatsApp."""
    earlier = said.get("reply_to_message", {})
    rows = earlier.get("reply_markup", {}).get("inline_keyboard", ())
    buttons = [f"{one['text']}: {one.get('callback_data')}" for row in rows for one in row]
    texts = [_text(said.get("quote", {})).text, _text(earlier).text, *buttons]
    return "\n".join(filter(None, texts))


def _attachment(said: Json) -> Attachment | None:
    for name, (kind, mime) in _FILES.items():
        if file := said.get(name):
            if name == "photo":
                file = max(file, key=lambda size: size["width"] * size["height"])
            title = file.get("file_name") or file.get("title", "")
            return Attachment(kind, file["file_id"], title, file.get("mime_type", mime))
    return None


def _origin(said: Json) -> str | None:
    """What an inline bot posts for the owner is not the owner's words either."""
    origin = said.get("forward_origin") or said.get("via_bot")
    if origin is None:
        return None
    who = next(filter(None, map(origin.get, ("sender_user", "sender_chat", "chat"))), origin)
    parts = map(who.get, ("title", "sender_user_name", "first_name", "last_name"))
    return " ".join(filter(None, parts))


def _raw(said: Json) -> str:
    own = {name: value for name, value in said.items() if name not in ("from", "chat")}
    return json.dumps(own, ensure_ascii=False)
