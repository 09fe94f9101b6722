"""What of a page is kept: its main content, or the posts of its thread."""
