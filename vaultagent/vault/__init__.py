"""Notes, properties, names, inert text, canvas files, the writer and the watcher."""
