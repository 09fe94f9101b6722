"""Needs, feelings and choice, as pure functions: no files, no clock and no chance."""
