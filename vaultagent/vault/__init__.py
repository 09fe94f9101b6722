"""Notes: where they are, reading them, and the one writer."""
