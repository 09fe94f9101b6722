"""The two ways in which a model fails to answer."""

from vaultagent.core.errors import NeedsOwner, TryLater


class BrainDown(TryLater):
    """No source would get an answer now."""


class BrainDeclined(NeedsOwner):
    """The model is up, but gave no usable answer for this source."""
