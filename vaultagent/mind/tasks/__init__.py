"""The owner's requests in Agent/Tasks, and the research that carries them out."""
