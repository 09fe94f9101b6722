"""`setup`: from nothing to a running agent, without editing a file."""
