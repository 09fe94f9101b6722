"""Build the parts of an agent from this machine's settings and paths."""
