"""The `forget` command: find a memory wherever it stands, and take it out."""
