"""How a capture gets from the inbox, a command or a chat into the queue."""
