"""A conversation: from the owner's message to the reply."""
