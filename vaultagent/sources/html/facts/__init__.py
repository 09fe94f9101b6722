"""A page's title, authors and date: each is right, or left out. For child processes only."""
