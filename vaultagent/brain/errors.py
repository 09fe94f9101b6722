"""The two ways in which a model fails to answer."""

from vaultagent.core.errors import NeedsOwner, TryLater


class BrainDown(TryLater):
    """The model cannot be reached or used now, whatever is asked of it."""


class BrainDeclined(NeedsOwner):
    """The model is up, but gave no usable answer to this request."""
