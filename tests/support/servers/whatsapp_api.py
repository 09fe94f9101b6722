"""WAHA and wuzapi on loopback, with the fields that their documentation requires."""

import hmac
import json
import socket
from functools import partial
from urllib.parse import urlencode

import httpx2

from tests.support.servers.site import Reply, Site

KEY, SECRET, OWNER = "gateway-key", "a-secret-of-some-length", "34600111222"

_CALLS = {
    "waha": {
        "POST /api/sendText": {"session", "chatId", "text"},
        "POST /api/sendImage": {"session", "chatId", "file"},
        "POST /api/sendVoice": {"session", "chatId", "file"},
        "POST /api/startTyping": {"session", "chatId"},
        "PUT /api/reaction": {"session", "messageId", "reaction"},
        "GET /api/sessions": set(),
    },
    "wuzapi": {
        "POST /chat/send/text": {"Phone", "Body"},
        "POST /chat/send/image": {"Phone", "Image"},
        "POST /chat/send/audio": {"Phone", "Audio"},
        "POST /chat/presence": {"Phone", "State"},
        "POST /chat/react": {"Phone", "Body", "Id"},
        "GET /session/status": set(),
    },
}


class Gateway(Site):
    def __init__(self, kind):
        super().__init__()
        self.kind, self.calls, self.faults, self.count = kind, [], [], 0
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.listen = f"127.0.0.1:{free.getsockname()[1]}"
        for call, fields in _CALLS.get(kind, {}).items():
            self.routes[call.split()[1]] = partial(self._answer, call, fields)

    @property
    def settings(self):
        values = {"": self.kind, "_URL": self.base, "_KEY": KEY, "_SECRET": SECRET}
        values |= {"_OWNER": "+34 600 111 222", "_LISTEN": self.listen}
        return {f"VAULTAGENT_WHATSAPP{name}": value for name, value in values.items()}

    @property
    def texts(self):
        sent = (body for path, body in self.calls if path.lower().endswith("text"))
        return [body.get("text") or body["Body"] for body in sent]

    def event(self, text, sender=OWNER, chat=None, **more):
        """`more` goes into WAHA's payload, or takes the place of wuzapi's message."""
        self.count += 1
        if self.kind == "waha":
            payload = {"id": f"false_{sender}@c.us_{self.count}", "from": chat or f"{sender}@c.us"}
            payload |= {"fromMe": False, "body": text, "hasMedia": False}
            return {"event": "message", "session": "default", "payload": payload | more}
        sender = f"{sender}@s.whatsapp.net"
        info = {"ID": f"3EB{self.count}", "Chat": chat or sender, "Sender": sender}
        return {
            "type": "Message",
            "event": {"Info": info, "Message": more or {"conversation": text}},
        }

    def post(self, event, secret=SECRET):
        body, header, method = json.dumps(event), "X-Webhook-Hmac", "sha512"
        if self.kind == "wuzapi":
            body, header, method = urlencode({"jsonData": body}), "x-hmac-signature", "sha256"
        signed = {header: hmac.new(secret.encode(), body.encode(), method).hexdigest()}
        return httpx2.post(f"http://{self.listen}/", content=body, headers=signed).status_code

    def _answer(self, call, fields, handler):
        body = json.loads(handler.rfile.read(int(handler.headers.get("Content-Length", 0))) or "{}")
        to = (body.get("chatId", f"{OWNER}@c.us"), body.get("Phone", OWNER))
        if handler.headers.get("X-Api-Key" if self.kind == "waha" else "Token") != KEY:
            return Reply(status=401)(handler)
        if (
            handler.command != call.split()[0]
            or fields - body.keys()
            or to != (f"{OWNER}@c.us", OWNER)
        ):
            return Reply(status=400)(handler)
        if self.faults and call.lower().endswith("text"):
            return self.faults.pop(0)(handler)
        self.calls.append((handler.path, body))
        return Reply("{}", "application/json")(handler)
