"""The agent's tools: typed functions, whose docstrings the model reads."""
