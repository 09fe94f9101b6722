"""The agent's own folders of notes, read with a cache and without their sync copies."""
