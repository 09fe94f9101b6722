"""What the agent keeps (character, messages, memory, agenda), and what it does with that."""
