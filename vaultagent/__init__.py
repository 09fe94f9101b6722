"""A resident agent whose only interface and database is an Obsidian vault.

The names exported here are public. Every other module is internal.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
