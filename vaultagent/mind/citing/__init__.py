"""Checks what a model cites and quotes against the blocks of the notes themselves."""
