"""The text of a Library note, and the catalog of the notes that exist."""
