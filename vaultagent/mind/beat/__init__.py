"""The heartbeat: whether to act, and on what."""
