"""A URL or a file becomes a Document. Nothing here writes to the vault."""
