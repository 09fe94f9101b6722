"""The heartbeat, and the things that the agent does of its own accord."""
