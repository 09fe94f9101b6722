"""The guarded fetcher and canonical URLs."""
