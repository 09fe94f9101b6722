"""The embedder and the reranker, on CTranslate2. For child processes only."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from vaultagent.engines.child import cores
from vaultagent.engines.models.weights import settings_in

_BATCH_TOKENS = 384  # larger batches leave the processor's cache, and are slower
_PAIR_TOKENS = 256

Matrix = NDArray[np.float32]


class _Encoder:
    def __init__(self, folder: Path) -> None:
        self._reading = settings_in(folder / "reading.json")
        self.window: int = self._reading["window"]
        # One batch on each core is faster than all cores on one batch.
        self._model = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=cores(), intra_threads=1
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def _pooled(self, encodings: Sequence[Any], first_token: bool) -> Matrix:
        two_segments = self._reading["segments"] > 1

        def run(batch: list[int]) -> Matrix:
            ids = [encodings[at].ids for at in batch]
            kinds = [encodings[at].type_ids for at in batch] if two_segments else None
            states = np.array(self._model.forward_batch(ids, None, kinds).last_hidden_state)
            rows = [
                state[0] if first_token else state[: len(own)].mean(axis=0)
                for state, own in zip(states, ids, strict=True)
            ]
            return np.stack(rows)

        batches = list(_batches([len(encoding.ids) for encoding in encodings]))
        with ThreadPoolExecutor(cores()) as pool:
            rows = np.concatenate(list(pool.map(run, batches)))
        return np.asarray(rows[np.argsort(np.concatenate(batches))], np.float32)


class Embedder(_Encoder):
    def passages(self, texts: Sequence[str]) -> Matrix:
        return self._embedded([self._reading["passage_prefix"] + text for text in texts])

    def query(self, text: str) -> Matrix:
        return np.asarray(self._embedded([self._reading["query_prefix"] + text])[0])

    def _embedded(self, texts: Sequence[str]) -> Matrix:
        """Unit vectors. A text that overruns the window is read in parts, so none of it is lost."""
        parts, owners = [], []
        room = self.window - self._tokenizer.num_special_tokens_to_add(False)
        for number, text in enumerate(texts):
            encoding = self._tokenizer.encode(text, add_special_tokens=False)
            count = max(1, -(-len(encoding.ids) // room))
            encoding.truncate(max(1, -(-len(encoding.ids) // count)))
            for part in (encoding, *encoding.overflowing):
                parts.append(self._tokenizer.post_process(part))
                owners.append(number)
        rows = self._pooled(parts, self._reading["first_token"])
        vectors = np.zeros((len(texts), rows.shape[1]), np.float32)
        np.add.at(vectors, owners, rows)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


class Reranker(_Encoder):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._head = dict(np.load(folder / "head.npz"))
        self._tokenizer.enable_truncation(min(self.window, _PAIR_TOKENS))

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """Log-odds that each text answers the query."""
        first = self._pooled([self._tokenizer.encode(query, text) for text in texts], True)
        head = self._head
        inner = np.tanh(first @ head["inner"].T + head["inner_bias"])
        return [float(score) for score in inner @ head["outer"] + head["outer_bias"]]


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Texts of like length go together, so that little is padding."""
    batch: list[int] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        if batch and lengths[batch[0]] * (len(batch) + 1) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(at)
    yield batch
