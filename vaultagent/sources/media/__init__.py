"""Audio and video, from a link or a file, with captions or a transcript."""
