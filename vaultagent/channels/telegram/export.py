"""Read the result.json of a Telegram Desktop export: one chat, or a whole account."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from vaultagent.channels.formatting import Formatted, Span
from vaultagent.channels.interface import Json
from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message
from vaultagent.text import encoding

_DETAILS = ("sticker_emoji", "performer", "title", "file_name", "place_name", "address")


@dataclass(frozen=True)
class ExportedMessage:
    id: int
    time: datetime  # an older export gives only the exporter's wall time
    sender: str
    by_owner: bool
    forwarded_from: str | None
    text: Formatted
    attached: str  # what came with it, in words
    edited: int  # when it was last edited, in seconds since 1970, or 0


@dataclass(frozen=True)
class Chat:
    id: str
    name: str
    messages: tuple[ExportedMessage, ...]
    unread: int  # how many entries made no sense


def read(file: Path, owner: int | None) -> list[Chat]:
    if file.stat().st_size > limits.EXPORT_BYTES:
        raise NeedsOwner(Message("export.too_large", limit=limits.EXPORT_BYTES // limits.MB))
    try:
        whole = json.loads(encoding.decode(file.read_bytes()), strict=False)
    except (ValueError, RecursionError) as error:
        raise NeedsOwner(Message("export.not_json", path=file, reason=error)) from None
    try:
        lists = (whole.get(key, {}).get("list", ()) for key in ("chats", "left_chats"))
        listed = [chat for chats in lists for chat in chats]
        owner = whole.get("personal_information", {}).get("user_id") or owner
        return [_chat(chat, owner) for chat in (listed if "chats" in whole else [whole])]
    except (KeyError, TypeError, AttributeError):
        raise NeedsOwner(Message("export.not_an_export", path=file)) from None


def _chat(chat: Json, owner: int | None) -> Chat:
    messages, unread = [], 0
    for entry in chat["messages"]:
        try:
            if entry.get("type", "message") == "message":
                messages.append(_message(entry, chat, owner))
            unread += entry.get("type", "message") not in ("message", "service")
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError, OSError):
            unread += 1
    name = chat.get("name") or str(chat.get("type", "")).replace("_", " ").capitalize()
    return Chat(re.sub(r"\W", "", str(chat.get("id", 0))), str(name), tuple(messages), unread)


def _message(entry: Json, chat: Json, owner: int | None) -> ExportedMessage:
    if stamp := entry.get("date_unixtime"):
        time = datetime.fromtimestamp(int(stamp), UTC)
    else:
        time = datetime.fromisoformat(entry["date"])
    forwarded = next((key for key in ("forwarded_from", "via_bot") if key in entry), None)
    return ExportedMessage(
        int(entry["id"]),
        time,
        str(entry.get("from") or "?"),
        _is_owner(str(entry.get("from_id")).removeprefix("user"), chat, owner),
        str(entry[forwarded] or "?") if forwarded else None,
        _text(entry.get("text_entities") or entry.get("text") or ""),
        " · ".join(dict.fromkeys(_attached(entry))),
        _edited(entry),
    )


def _edited(entry: Json) -> int:
    """An older export gives only a wall time, which for a message never edited is in 1970."""
    if stamp := entry.get("edited_unixtime"):
        return max(0, int(stamp))
    with suppress(KeyError, TypeError, ValueError):
        wall = datetime.fromisoformat(entry["edited"]).replace(tzinfo=UTC)
        return int(wall.timestamp()) if wall.year > 1970 else 0
    return 0


def _is_owner(sender: str, chat: Json, owner: int | None) -> bool:
    """A chat between two has the other one's id. In doubt, the words are a stranger's."""
    if chat.get("type") == "saved_messages":
        return True
    if owner or chat.get("type") not in ("personal_chat", "bot_chat") or "id" not in chat:
        return sender == str(owner or "")
    return sender.isdecimal() and int(sender) != int(chat["id"])


def _text(pieces: str | list[str | Json]) -> Formatted:
    text, spans = "", []
    for piece in [pieces] if isinstance(pieces, str) else pieces:
        words = piece if isinstance(piece, str) else piece["text"]
        if isinstance(piece, dict):
            style = "url" if piece.get("type") == "link" else piece.get("type", "")
            spans.append(Span(style, len(text), len(text) + len(words), piece.get("href", "")))
        text += words
    return Formatted(text, tuple(spans))


def _attached(entry: Json) -> Iterator[str]:
    """A file that was left out of the export has a sentence in brackets for its path."""
    kinds = ("photo", "file", "poll", "location_information", "contact_information")
    found = [kind.partition("_")[0] for kind in kinds if kind in entry]
    details = [entry.get(key) for key in _DETAILS]
    details += [*entry.get("contact_information", {}).values()]
    details += [*entry.get("location_information", {}).values()]
    if poll := entry.get("poll"):
        details += [poll["question"], *(answer["text"] for answer in poll.get("answers", ()))]
    yield from [entry["media_type"].replace("_", " ")] if "media_type" in entry else found
    yield from (str(one) for one in details if one and not str(one).startswith("(File "))
