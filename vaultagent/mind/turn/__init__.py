"""What a model works with in one turn, whether of a conversation, a task or a beat."""
