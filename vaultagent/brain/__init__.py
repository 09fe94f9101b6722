"""The model interface and its adapters."""
