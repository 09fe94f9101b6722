"""Summaries of a source, by a model or from its own sentences."""
