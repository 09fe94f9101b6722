"""Read a webhook's event: WAHA's, wuzapi's, or the plain form that a script can send."""

import base64
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from urllib.parse import urlsplit

from pydantic import AwareDatetime, TypeAdapter, ValidationError

from vaultagent.channels.formatting import Formatted
from vaultagent.channels.interface import WHATSAPP, Arrival, Attachment, AttachmentKind, Json
from vaultagent.core.cache import digest

# An address that ends otherwise is a group, a channel, or a hidden id that is no phone number.
_PHONE = re.compile(r"\+?(\d+)(?:[.:]\d+)*(?:@c\.us|@s\.whatsapp\.net)?")
_FILES = ("imageMessage", "videoMessage", "audioMessage", "documentMessage", "ptvMessage")
_NOT_SAID = ("reactionMessage", "protocolMessage")
_MOMENT: TypeAdapter[datetime] = TypeAdapter(AwareDatetime)
_ENVELOPE = ("messageContextInfo", "senderKeyDistributionMessage")


def arrival_of(event: Json, owner: str) -> Arrival | None:
    """None unless the owner said it, in their own chat with the agent's number."""
    if event.get("type") == "Message":
        return _of_wuzapi(event, owner)
    if "event" in event or "type" in event:
        return _of_waha(event["payload"], owner) if event.get("event") == "message" else None
    if not _is(owner, event["from"]):
        return None
    return _arrival(str(event["id"]), event["text"], event.get("forwarded"), event.get("timestamp"))


def _of_waha(said: Json, owner: str) -> Arrival | None:
    inner = said.get("_data") or {}
    numbers = [said["from"]]
    if said["from"].endswith("@lid"):  # the engines give the number behind it in their own data
        numbers.append(inner.get("Info", {}).get("SenderAlt"))
        numbers.append(inner.get("key", {}).get("remoteJidAlt"))
    if said.get("fromMe") or not any(_is(owner, number) for number in numbers):
        return None
    forwarded = _flag(inner, "isForwarded")
    arrival = _arrival(said["id"], said.get("body") or "", forwarded, said.get("timestamp"))
    if isinstance(earlier := said.get("replyTo"), dict):
        arrival = replace(arrival, quoted=earlier.get("body") or "")
    if said.get("hasMedia"):
        media = said.get("media") or {}
        mime, name = media.get("mimetype") or "", media.get("filename") or ""
        spoken = inner.get("type") in ("ptt", "ptv") or _flag(inner, "ptt")
        spoken = spoken or (mime.startswith("audio/ogg") and not name)
        handle = urlsplit(media.get("url") or "").path
        return replace(arrival, attachment=Attachment(_kind(mime, spoken), handle, name, mime))
    if said.get("location") or said.get("vCards") or not arrival.text.text:
        kind = next(filter(said.get, ("location", "vCards")), "?")
        own = {name: value for name, value in said.items() if name != "_data"}
        return _unknown(arrival, kind, own)
    return arrival


def _of_wuzapi(event: Json, owner: str) -> Arrival | None:
    info, said = event["event"]["Info"], event["event"].get("Message") or {}
    numbers = [info["Chat"], info.get("SenderAlt") if info["Chat"].endswith("@lid") else ""]
    if info.get("IsFromMe") or not any(_is(owner, number) for number in numbers):
        return None
    kind = next((name for name in said if name not in _ENVELOPE), None)
    if kind is None or kind in _NOT_SAID:
        return None
    part = said[kind] if isinstance(said[kind], dict) else {"text": said[kind]}
    text = part.get("text") or part.get("caption") or ""
    arrival = _arrival(info["ID"], text, _flag(part, "isForwarded"), info.get("Timestamp"))
    earlier = part.get("contextInfo", {}).get("quotedMessage", {})
    texts = (value for key, value in _items(earlier) if key in ("conversation", "text", "caption"))
    arrival = replace(arrival, quoted=str(next(texts, "")))
    if kind in _FILES:
        mime, spoken = part.get("mimetype", ""), kind == "ptvMessage" or _flag(part, "ptt")
        content = base64.b64decode(event["base64"]) if "base64" in event else None
        file = Attachment(_kind(mime, spoken), "", part.get("fileName", ""), mime, content)
        return replace(arrival, attachment=file)
    return arrival if text else _unknown(arrival, kind, part)


def _arrival(message: str, text: str, forwarded: object, time: object) -> Arrival:
    key, origin = digest(WHATSAPP, message), "" if forwarded else None
    said = Formatted(text.strip())
    return Arrival(WHATSAPP, key, message, _moment(time), said, forwarded_from=origin)


def _moment(time: object) -> datetime | None:
    """WAHA gives Unix time, and wuzapi ISO 8601. A message is kept whatever stands there."""
    try:
        return _MOMENT.validate_python(time)
    except ValidationError:
        return None


def _unknown(arrival: Arrival, kind: str, said: Json) -> Arrival:
    return replace(arrival, unknown=kind, raw=json.dumps(said, ensure_ascii=False))


def _is(owner: str, address: object) -> bool:
    found = _PHONE.fullmatch(str(address))
    return found is not None and found[1] == owner


def _kind(mime: str, spoken: bool) -> AttachmentKind:
    kinds: dict[str, AttachmentKind] = {"image": "photo", "audio": "audio", "video": "video"}
    return "voice" if spoken else kinds.get(mime.partition("/")[0], "file")


def _flag(data: Json, name: str) -> bool:
    """Whether a flag is set anywhere, since each engine nests and capitalises it its own way."""
    return any(key.lower() == name.lower() and value is True for key, value in _items(data))


def _items(data: Json) -> Iterator[tuple[str, object]]:
    for key, value in data.items():
        yield key, value
        if isinstance(value, dict) and not key.startswith("quoted"):
            yield from _items(value)
