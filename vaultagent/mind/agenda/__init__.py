"""Reminders and wake-ups, and the times that they are set for."""
