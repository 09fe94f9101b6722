"""Notes as a model reads them: found by title, cut into blocks, and fitted to the room."""
