"""The canvas and the story that are drawn from a Library note."""
