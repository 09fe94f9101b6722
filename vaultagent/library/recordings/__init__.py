"""A recording's transcript, chapters and text on screen, as parts of its note."""
