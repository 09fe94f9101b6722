"""Keep the agent running as a service of the owner's session."""
