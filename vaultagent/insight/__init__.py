"""Figures and charts about the agent, computed from its notes. Nothing here writes."""
