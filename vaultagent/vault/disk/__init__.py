"""The file system under a vault: listings, links, evicted files, swaps and the lock."""
