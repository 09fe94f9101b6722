"""Episodes: how they are stored, and how they are recalled."""
