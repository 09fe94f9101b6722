"""Transcription by a server that speaks OpenAI's API. For child processes only.

The owner named this host in config.toml, so the rule for links does not apply to it.
"""

import io
import wave
from collections.abc import Iterator

import httpx2
import numpy as np
from pydantic import BaseModel, ValidationError

from vaultagent.core.errors import NeedsOwner, TryLater
from vaultagent.core.wording import Message
from vaultagent.engines.languages import language_code
from vaultagent.engines.speech.audio import RATE
from vaultagent.engines.speech.types import Cue, Endpoint
from vaultagent.engines.speech.voice_activity import SpeechSpan

_SECONDS = 600


class _Segment(BaseModel):
    start: float
    end: float
    text: str


class _Answer(BaseModel):
    text: str
    language: str | None = None
    segments: list[_Segment] | None = None


class RemoteTranscriber:
    def __init__(self, endpoint: Endpoint) -> None:
        self.language = ""
        self._endpoint = endpoint

    def transcribe(self, spans: list[SpeechSpan]) -> Iterator[Cue]:
        """Only speech is sent, a window at a time, which stays far below the usual 25 MB."""
        if not spans:
            return
        whole = SpeechSpan(
            np.concatenate([span.samples for span in spans]),
            tuple(piece for span in spans for piece in span.pieces),
        )
        answer = self._ask(whole)
        self.language = self.language or language_code(answer.language or "")
        for part in answer.segments or [_Segment(start=0, end=whole.seconds, text=answer.text)]:
            if part.text.strip():
                yield whole.cue(part.start, part.end, part.text)

    def identify(self, span: SpeechSpan) -> str:
        return language_code(self._ask(span).language or "")

    def _ask(self, span: SpeechSpan) -> _Answer:
        endpoint = self._endpoint
        base = endpoint.url.rstrip("/").removesuffix("/audio/transcriptions")
        base += "/v1" if base.count("/") == 2 else ""
        fields = {"model": endpoint.model, "response_format": "verbose_json"}
        try:
            response = httpx2.post(
                f"{base}/audio/transcriptions",
                data=fields | ({"language": self.language} if self.language else {}),
                files={"file": ("speech.wav", _wav(span), "audio/wav")},
                headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
                timeout=httpx2.Timeout(_SECONDS, connect=10),
            )
        except httpx2.HTTPError as error:
            raise TryLater(Message("speech.unreachable", reason=type(error).__name__)) from None
        status = response.status_code
        if status in (408, 429) or status >= 500:
            raise TryLater(Message("speech.unreachable", reason=f"HTTP {status}"))
        if not response.is_success:
            raise NeedsOwner(Message("speech.refused", status=status))
        try:
            return _Answer.model_validate_json(response.content)
        except ValidationError:
            raise NeedsOwner(Message("speech.not_the_api")) from None


def _wav(span: SpeechSpan) -> bytes:
    stream = io.BytesIO()
    with wave.open(stream, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((span.samples * 32767).astype("<i2").tobytes())
    return stream.getvalue()
