"""The things that the agent does of its own accord. Each module gives a beat its options."""
