"""The agent's form: what it is fed, how that shapes it, and its picture."""
