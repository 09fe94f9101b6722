"""The process that holds the vault's lock: its loop, its workers and its socket."""
