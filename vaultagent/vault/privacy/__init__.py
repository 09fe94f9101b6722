"""Which notes and sentences must reach no model and no chat."""
