"""The ways in which a model fails to answer. Each is a BrainDown or a BrainDeclined."""

from vaultagent.brain.model import Usage
from vaultagent.core.errors import NeedsOwner, TryLater
from vaultagent.core.wording import Message


class BrainDown(TryLater):
    """The model cannot be reached or used now, whatever is asked of it."""


class BrainDeclined(NeedsOwner):
    """The model is up, but gave no usable answer to this request."""


class Unusable(BrainDeclined):
    """An answer that is no use, and may still have been paid for."""

    def __init__(self, message: Message, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.usage = usage or Usage()


class TooLong(Unusable):
    """The prompt does not fit the model's context."""


class Garbled(Unusable):
    """The answer was cut short, empty or not of the asked shape. A second try may do better."""


class Interrupted(BrainDown):
    """The request went out and its answer did not arrive whole, so `usage` may be billed."""

    def __init__(self, message: Message, usage: Usage, resend: bool = False) -> None:
        super().__init__(message)
        self.usage = usage
        self.resend = resend  # whether sending it again at once is likely to work
