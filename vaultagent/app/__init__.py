"""The command line, the resident process and their wiring."""
