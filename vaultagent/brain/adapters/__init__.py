"""One `Model` for each way to reach a language model."""
