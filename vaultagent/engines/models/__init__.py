"""Download published models, and keep them on this machine."""
