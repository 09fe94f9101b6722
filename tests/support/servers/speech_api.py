"""OpenAI's transcription API on loopback. It refuses what the real one is documented to refuse."""

import io
import json
import wave
from email.parser import BytesParser

from tests.support.servers.site import Reply, Site

KEY = "sk-speech-test"
HEARD = "The server heard this."


class SpeechApi(Site):
    def __init__(self):
        super().__init__()
        self.routes["/v1/audio/transcriptions"] = self._transcribe
        self.seconds = []
        self.hear = lambda sound, language: (HEARD, "english")  # given PCM, and what it was told
        self.refusals = 0  # for going over a limit on requests a minute

    def _transcribe(self, handler):
        body = handler.rfile.read(int(handler.headers["Content-Length"]))
        form = BytesParser().parsebytes(
            f"Content-Type: {handler.headers['Content-Type']}\r\n\r\n".encode() + body
        )
        fields = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
        }
        if handler.headers["Authorization"] != f"Bearer {KEY}":
            return Reply(status=401)(handler)
        if len(body) > 25_000_000:
            return Reply(status=413)(handler)
        if not {"file", "model"} <= set(fields) or len(fields.get("language", "en")) != 2:
            return Reply(status=400)(handler)
        if self.refusals:
            self.refusals -= 1
            return Reply(status=429, headers={"Retry-After": "0"})(handler)
        with wave.open(io.BytesIO(fields["file"])) as sound:
            self.seconds.append(sound.getnframes() / sound.getframerate())
            text, language = self.hear(sound.readframes(-1), fields.get("language", b"").decode())
        answer = {"text": text}
        if fields.get("response_format") == b"verbose_json":
            segments = [{"id": 0, "start": 0.0, "end": self.seconds[-1], "text": f" {text}"}]
            answer |= {"language": language, "segments": segments}
        return Reply(json.dumps(answer), "application/json")(handler)
