"""The steps of one search, which finder.py puts together."""
