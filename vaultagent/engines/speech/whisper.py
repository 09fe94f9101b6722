"""Local Whisper. For child processes only.

Spans of speech are decoded side by side, which reads the weights once for all of them. A span
whose result looks wrong is done again by faster-whisper's slower, more careful default.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens

from vaultagent.core.errors import NeedsOwner
from vaultagent.core.progress import Progress, Report
from vaultagent.engines.child import cores
from vaultagent.engines.models.model_store import unusable
from vaultagent.engines.speech import whisper_model
from vaultagent.engines.speech.types import Cue, SpeechConfig
from vaultagent.engines.speech.voice_activity import SpeechSpan

_BATCH = 10
_SMALL_WIDTH = 768  # small and up lose next to nothing without a beam; tiny and base do
_BEAM = 5
_MOST_TOKENS = 448
_SECONDS_PER_STAMP = 0.02
_UNHEARD_SECONDS = 2.5
_SURE, _CERTAIN = 0.7, 0.9
_FRAMES_PER_SECOND = 100
_SAMPLE_FRAMES = 12 * _FRAMES_PER_SECOND
_FULL_CONTEXT, _SHORTEST_CONTEXT, _CONTEXT_MARGIN = 30, 15, 3  # seconds


class LocalWhisper:
    def __init__(self, report: Report, config: SpeechConfig) -> None:
        self.language = ""
        self._report = report
        self._config = config

    def transcribe(self, spans: list[SpeechSpan]) -> Iterator[Cue]:
        for first in range(0, len(spans), _BATCH):
            batch = spans[first : first + _BATCH]
            encoded = self._encode(batch)
            self.language = self.language or self._language(encoded, batch)
            model = self._model
            tokenizer = Tokenizer(
                model.hf_tokenizer, model.model.is_multilingual, "transcribe", self.language
            )
            results = model.model.generate(
                encoded,
                [tokenizer.sot_sequence] * len(batch),
                beam_size=1 if encoded.shape[-1] >= _SMALL_WIDTH else _BEAM,
                max_length=_MOST_TOKENS,
                return_scores=True,
                suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
            )
            for span, result in zip(batch, results, strict=True):
                cues, until = _cues(span, result.sequences_ids[0], result.scores[0], tokenizer)
                yield from (cue for cue in cues or self._carefully(span) if cue.text)
                if cues and span.seconds - until > _UNHEARD_SECONDS:
                    yield from self.transcribe([span.after(until)])

    def identify(self, span: SpeechSpan) -> str:
        """Twelve seconds are enough, and cost less than half of the usual thirty."""
        features = pad_or_trim(self._model.feature_extractor(span.samples), _SAMPLE_FRAMES)
        language, confidence = self._languages(self._model.encode(features), [span])
        return language if confidence >= _SURE and self._model.model.is_multilingual else ""

    def _encode(self, batch: Sequence[SpeechSpan]) -> Any:
        frames = _FRAMES_PER_SECOND * self._context(max(one.seconds for one in batch))
        extract = self._model.feature_extractor
        features = [pad_or_trim(extract(one.samples), frames) for one in batch]
        if self._model.model.device == "cuda":
            return self._model.encode(np.stack(features))
        # On a processor, encoding together is no faster and takes far more memory.
        encoded = np.concatenate([np.array(self._model.encode(one)) for one in features])
        return ctranslate2.StorageView.from_array(encoded)

    def _context(self, seconds: float) -> int:
        """Most of a short clip's time would go to encoding the silence that pads it.

        Whisper was trained on 30 seconds. Only `small` has been measured to do as well on less.
        """
        if seconds + _CONTEXT_MARGIN >= _FULL_CONTEXT or self._width != _SMALL_WIDTH:
            return _FULL_CONTEXT
        return max(_SHORTEST_CONTEXT, math.ceil(seconds) + _CONTEXT_MARGIN)

    def _language(self, encoded: Any, batch: Sequence[SpeechSpan]) -> str:
        """Each span that is asked costs time, so the longest decides if it is sure."""
        if len(batch) > 1 and self._model.model.device == "cpu":
            at = max(range(len(batch)), key=lambda number: batch[number].seconds)
            longest = np.array(encoded)[at : at + 1]
            view = ctranslate2.StorageView.from_array(longest)
            language, confidence = self._languages(view, batch[at : at + 1])
            if confidence >= _CERTAIN:
                return language
        return self._languages(encoded, batch)[0]

    def _languages(self, encoded: Any, batch: Sequence[SpeechSpan]) -> tuple[str, float]:
        """The likeliest language of a batch, and its probability."""
        if not self._model.model.is_multilingual:
            return "en", 1
        votes: dict[str, float] = {}
        for span, guesses in zip(batch, self._model.model.detect_language(encoded), strict=True):
            for token, probability in guesses:
                votes[token] = votes.get(token, 0) + probability * span.seconds
        best = max(votes, key=votes.__getitem__)
        return best.strip("<|>"), votes[best] / sum(votes.values())

    def _carefully(self, span: SpeechSpan) -> list[Cue]:
        segments, _ = self._model.transcribe(span.samples, language=self.language)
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
