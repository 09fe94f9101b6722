"""Work that runs in child processes: speech, video and embeddings."""
