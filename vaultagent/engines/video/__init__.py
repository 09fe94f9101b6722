"""A video's key frames, and the text on them."""
