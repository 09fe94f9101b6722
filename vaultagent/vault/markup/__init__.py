"""The syntax of notes and canvases: reading it, writing it, and making text inert."""
