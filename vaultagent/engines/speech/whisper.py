"""Local Whisper. For child processes only.

Spans of speech are decoded side by side, which reads the weights once for all of them. A span
whose result looks wrong is done again by faster-whisper's slower, more careful default.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens
from numpy.typing import NDArray

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Progress, Report
from vaultagent.engines.child import cores
from vaultagent.engines.models.model_store import unusable
from vaultagent.engines.speech import language_changes, whisper_model
from vaultagent.engines.speech.language_changes import Odds, Stretch
from vaultagent.engines.speech.types import Cue, SpeechConfig
from vaultagent.engines.speech.voice_activity import SpeechSpan

_BATCH = 10
_SMALL_WIDTH = 768  # small and up lose next to nothing without a beam; tiny and base do
_BEAM = 5
_MOST_TOKENS = 448
_SECONDS_PER_STAMP = 0.02
_UNHEARD_SECONDS = 2.5
_SURE = 0.7
_FRAMES_PER_SECOND = 100
_SAMPLE_SECONDS = 12
_FULL_CONTEXT, _SHORTEST_CONTEXT, _CONTEXT_MARGIN = 30, 15, 3  # seconds


Encoding = NDArray[np.float32]  # one row for each fiftieth of a second


class _Encoded(NamedTuple):
    span: SpeechSpan
    encoding: Encoding
    language: str


class LocalWhisper:
    def __init__(self, report: Report, config: SpeechConfig) -> None:
        self.language = ""
        self._report = report
        self._config = config

    def transcribe(self, spans: list[SpeechSpan]) -> Iterator[Cue]:
        for first in range(0, len(spans), _BATCH):
            batch = spans[first : first + _BATCH]
            context = self._context(max(one.seconds for one in batch))
            parts = list(self._by_language(batch, context))
            for at in range(0, len(parts), _BATCH):
                yield from self._decode(parts[at : at + _BATCH])

    def identify(self, span: SpeechSpan) -> str:
        """The span's language, if clear. Twelve seconds do, at under half the cost of thirty."""
        odds = self._odds(self._encode(span, _SAMPLE_SECONDS))
        language = max(odds, key=odds.__getitem__)
        return language if odds[language] >= _SURE and self._model.model.is_multilingual else ""

    def _by_language(self, batch: Sequence[SpeechSpan], context: int) -> Iterator[_Encoded]:
        """Each span with its language. One in which the language changes is cut there."""
        encodings = [self._encode(span, context) for span in batch]
        if not self.language:
            longest = max(range(len(batch)), key=lambda at: batch[at].seconds)
            self.language = language_changes.following("", self._odds(encodings[longest]))
        for span, encoding in zip(batch, encodings, strict=True):
            odds_of = partial(self._odds_in, span, encoding)
            runs = language_changes.runs_of(span, self.language, odds_of)
            if not runs:
                yield _Encoded(span, encoding, self.language)
            for run in runs:
                part = span.part(*run)
                own = encoding if len(runs) == 1 else self._encode(part, context)
                self.language = language_changes.following(self.language, self._odds(own))
                yield _Encoded(part, own, self.language)

    def _odds_in(
        self, span: SpeechSpan, encoding: Encoding, phrase: Stretch, expected: str
    ) -> Odds:
        """The language of one phrase. Asked about a whole span, Whisper names only one.

        The phrase's slice of the span's encoding costs little, but leans toward the speech around
        it. So a phrase that is in any doubt is encoded alone.
        """
        rows = encoding[slice(*(int(time / _SECONDS_PER_STAMP) for time in phrase))]
        # An odd length, because CTranslate2 takes 80 or 128 rows for sound not yet encoded.
        odds = self._odds(rows[: (len(rows) - 1) | 1])
        if odds.get(expected, 0) >= _SURE:
            return odds
        return self._odds(self._encode(span.part(*phrase), language_changes.LONGEST_SECONDS))

    def _decode(self, batch: Sequence[_Encoded]) -> Iterator[Cue]:
        model = self._model
        tokenizers = [
            Tokenizer(model.hf_tokenizer, model.model.is_multilingual, "transcribe", one.language)
            for one in batch
        ]
        results = model.model.generate(
            ctranslate2.StorageView.from_array(np.stack([one.encoding for one in batch])),
            [tokenizer.sot_sequence for tokenizer in tokenizers],
            beam_size=1 if self._width >= _SMALL_WIDTH else _BEAM,
            max_length=_MOST_TOKENS,
            return_scores=True,
            suppress_tokens=get_suppressed_tokens(tokenizers[0], [-1]),
        )
        for (span, _, language), tokenizer, result in zip(batch, tokenizers, results, strict=True):
            cues, until = _cues(span, result.sequences_ids[0], result.scores[0], tokenizer)
            yield from (cue for cue in cues or self._carefully(span, language) if cue.text)
            if cues and span.seconds - until > _UNHEARD_SECONDS:
                rest = span.part(until, span.seconds)
                encoding = self._encode(rest, self._context(rest.seconds))
                yield from self._decode([_Encoded(rest, encoding, language)])

    def _encode(self, span: SpeechSpan, seconds: int) -> Encoding:
        """On a processor, several spans together would be no faster, and take far more memory."""
        features = self._model.feature_extractor(span.samples)
        encoded = self._model.encode(pad_or_trim(features, _FRAMES_PER_SECOND * seconds))
        encoded = encoded.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
        encoding: Encoding = np.array(encoded)[0]
        return encoding

    def _context(self, seconds: float) -> int:
        """Most of a short clip's time would go to encoding the silence that pads it.

        Whisper was trained on 30 seconds. Only `small` has been measured to do as well on less.
        """
        if seconds + _CONTEXT_MARGIN >= _FULL_CONTEXT or self._width != _SMALL_WIDTH:
            return _FULL_CONTEXT
        return max(_SHORTEST_CONTEXT, math.ceil(seconds) + _CONTEXT_MARGIN)

    def _odds(self, encoding: Encoding) -> Odds:
        if not self._model.model.is_multilingual:
            return {"en": 1}
        view = ctranslate2.StorageView.from_array(encoding[None])
        (guesses,) = self._model.model.detect_language(view)
        return {token.strip("<|>"): probability for token, probability in guesses}

    def _carefully(self, span: SpeechSpan, language: str) -> list[Cue]:
        segments, _ = self._model.transcribe(span.samples, language=language)
        return [span.cue(float(one.start), float(one.end), one.text) for one in segments]

    @cached_property
    def _width(self) -> int:
        silence = np.zeros((self._model.model.n_mels, 2), np.float32)
        return int(self._model.encode(silence).shape[-1])

    @cached_property
    def _model(self) -> Any:
        name = self._config.model
        folder = whisper_model.prepare(self._report, name, self._config.models_folder)
        self._report(Progress("listening", 0))
        on_gpu = self._config.gpu and ctranslate2.get_cuda_device_count() > 0
        try:
            return WhisperModel(
                str(folder),
                device="cuda" if on_gpu else "cpu",
                compute_type="auto" if on_gpu else "int8",
                cpu_threads=cores(),
            )
        except (RuntimeError, ValueError) as error:
            raise NeedsOwner(unusable(folder, "whisper_model", str(error)[:200])) from error


def _cues(
    span: SpeechSpan, tokens: list[int], score: float, tokenizer: Any
) -> tuple[list[Cue], float]:
    """The cues and how far they reach, since Whisper leaves out a sentence that is cut off.

    There are none if it repeated itself, was guessing, or got nowhere.
    """
    cues = []
    start = 0.0
    words: list[int] = []
    for token in tokens:
        if token < tokenizer.timestamp_begin:
            words.append(token)
            continue
        time = (token - tokenizer.timestamp_begin) * _SECONDS_PER_STAMP
        if words:
            cues.append(span.cue(start, time, tokenizer.decode(words)))
        start, words = time, []
    if words:
        cues.append(span.cue(start, span.seconds, tokenizer.decode(words)))
    until = span.seconds if words else start
    stuck = until < min(_UNHEARD_SECONDS, span.seconds - _UNHEARD_SECONDS)
    repeats = get_compression_ratio(" ".join(cue.text for cue in cues)) > 2.4
    return [] if stuck or repeats or score < -1 else cues, until
