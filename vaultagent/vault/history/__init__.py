"""The record of every change to the vault, from which a job can be undone."""
