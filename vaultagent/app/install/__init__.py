"""What the agent puts in a vault, and its claim to run that vault."""
