"""Errors, wording, limits, the clock and the types of the settings."""
