"""The inbox and the queue; a Document becomes a note and a canvas."""
