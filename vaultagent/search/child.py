"""The child process that holds the search models and vectors, and the models' download."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from vaultagent.core.clock import Clock
from vaultagent.core.errors import Failure
from vaultagent.core.progress import Progress, Report, ignore_progress
from vaultagent.core.wording import Message
from vaultagent.engines.child import Child, WarmChildren
from vaultagent.engines.embeddings import encoder_model, vector_tasks
from vaultagent.engines.embeddings.encoder_model import EncoderModel
from vaultagent.engines.embeddings.types import ModelUnusable

_PATIENCE_SECONDS = 180
_IDLE_AFTER_WORK, _IDLE_AFTER_QUESTION = 15, 120  # one question is often followed by another
_REST_SECONDS = 60
_REST_AFTER_DOWNLOAD = 600


class SearchChild:
    """Lends the child process. A failure is kept in `troubles`, and search goes on without it."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._children = WarmChildren(1, _PATIENCE_SECONDS, _IDLE_AFTER_WORK)
        self._asked = float("-inf")
        self._troubles: dict[str, tuple[float, Message]] = {}

    @property
    def troubles(self) -> list[Message]:
        return [message for _, message in list(self._troubles.values())]

    def failed(self, model: EncoderModel, failure: Failure, rest: float = _REST_SECONDS) -> None:
        if isinstance(failure, ModelUnusable):  # our converted copy is damaged, so it is made again
            shutil.rmtree(model.folder, ignore_errors=True)
        reason = Message(f"search.without_{model.setting}", reason=failure.message)
        self._troubles[model.setting] = (self._clock.ticks() + rest, reason)

    def worked(self, model: EncoderModel) -> None:
        self._troubles.pop(model.setting, None)

    def forget_troubles(self) -> None:
        self._troubles.clear()

    def is_resting(self, model: EncoderModel) -> bool:
        trouble = self._troubles.get(model.setting)
        return bool(trouble and self._clock.ticks() < trouble[0])

    def can_use(self, model: EncoderModel) -> bool:
        return not self.is_resting(model) and model.about() is not None

    def fetch(self, model: EncoderModel, report: Report) -> None:
        """Download a model, in a child of its own so that questions are answered meanwhile."""
        if not model.wanted or self.is_resting(model) or model.about():
            return
        shutil.rmtree(model.folder, ignore_errors=True)
        try:
            with Child(_PATIENCE_SECONDS) as child:
                child.call(
                    encoder_model.prepare,
                    lambda now: report(Progress("search_model", now.fraction)),
                    model,
                )
        except Failure as failure:
            self.failed(model, failure, _REST_AFTER_DOWNLOAD)
        else:
            self.worked(model)

    def rerank(self, model: EncoderModel, query: str, texts: Sequence[str]) -> list[float] | None:
        try:
            with self.borrow(question=True) as child:
                scores = child.call(vector_tasks.rerank, ignore_progress, model, query, texts)
        except Failure as failure:
            self.failed(model, failure)
            return None
        self.worked(model)
        return scores

    @contextmanager
    def borrow(self, question: bool) -> Iterator[Child]:
        now = self._clock.ticks()
        self._asked = now if question else self._asked
        idle = max(_IDLE_AFTER_WORK, self._asked + _IDLE_AFTER_QUESTION - now)
        with self._children.borrow(idle) as child:
            yield child

    def close(self) -> None:
        self._children.close()
