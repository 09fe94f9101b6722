"""Who the agent is: its identity, needs, mood and intentions, as notes."""
