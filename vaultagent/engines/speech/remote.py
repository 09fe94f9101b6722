"""Transcription by a server that speaks OpenAI's API. For child processes only.

The owner named this host in config.toml, so the rule for links does not apply to it.
"""

import io
import time
import wave
from collections.abc import Iterator

import httpx2
from pydantic import BaseModel, ValidationError

from vaultagent.core import backoff
from vaultagent.core.errors import NeedsOwner, TryLater
from vaultagent.core.wording import Message
from vaultagent.engines.languages import language_code
from vaultagent.engines.speech import language_changes
from vaultagent.engines.speech.audio import RATE
from vaultagent.engines.speech.types import Cue, Endpoint
from vaultagent.engines.speech.voice_activity import SpeechSpan

_SECONDS = 600
_SHORTEST_SECONDS = 3
_LONGEST_PAUSE = 60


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
        """A server takes all that it is sent to be in one language, so it gets a span at a time.

        Where two spans differ in language, the change may lie inside either. Both are then sent
        again, a few phrases at a time.
        """
        answers, languages = [], [self.language]
        for span in spans:
            answers.append(self._heard(span))
            languages.append(self.language)
        languages.append(self.language)
        for at, (span, answer) in enumerate(zip(spans, answers, strict=True)):
            phrases = language_changes.phrases_of(span, _SHORTEST_SECONDS)
            if len({*languages[at : at + 3]} - {""}) > 1 and len(phrases) > 1:
                for part in (span.part(*phrase) for phrase in phrases):
                    yield from _cues(part, self._ask(part))
            else:
                yield from _cues(span, answer)

    def identify(self, span: SpeechSpan) -> str:
        return language_code(self._ask(span).language or "")

    def _heard(self, span: SpeechSpan) -> _Answer:
        """The language of a very short span would be a guess, so that one is told the last."""
        answer = self._ask(span, self.language if span.seconds < _SHORTEST_SECONDS else "")
        self.language = language_code(answer.language or "") or self.language
        return answer

    def _post(self, span: SpeechSpan, language: str) -> httpx2.Response:
        endpoint = self._endpoint
        base = endpoint.url.rstrip("/").removesuffix("/audio/transcriptions")
        base += "/v1" if base.count("/") == 2 else ""
        fields = {"model": endpoint.model, "response_format": "verbose_json"}
        try:
            return httpx2.post(
                f"{base}/audio/transcriptions",
                data=fields | ({"language": language} if language else {}),
                files={"file": ("speech.wav", _wav(span), "audio/wav")},
                headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
                timeout=httpx2.Timeout(_SECONDS, connect=10),
            )
        except httpx2.HTTPError as error:
            raise TryLater(Message("speech.unreachable", reason=type(error).__name__)) from None

    def _ask(self, span: SpeechSpan, language: str = "") -> _Answer:
        response = self._post(span, language)
        wait = backoff.retry_after(response.headers.get("Retry-After", ""))
        if response.status_code == 429 and wait <= _LONGEST_PAUSE:  # a limit on requests a minute
            time.sleep(wait)
            response = self._post(span, language)
        status = response.status_code
        if status in (408, 429) or status >= 500:
            raise TryLater(Message("speech.unreachable", reason=f"HTTP {status}"))
        if not response.is_success:
            raise NeedsOwner(Message("speech.refused", status=status))
        try:
            return _Answer.model_validate_json(response.content)
        except ValidationError:
            raise NeedsOwner(Message("speech.not_the_api")) from None


def _cues(span: SpeechSpan, answer: _Answer) -> Iterator[Cue]:
    for part in answer.segments or [_Segment(start=0, end=span.seconds, text=answer.text)]:
        if part.text.strip():
            yield span.cue(part.start, part.end, part.text)


def _wav(span: SpeechSpan) -> bytes:
    stream = io.BytesIO()
    with wave.open(stream, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((span.samples * 32767).astype("<i2").tobytes())
    return stream.getvalue()
