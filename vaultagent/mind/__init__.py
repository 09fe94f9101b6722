"""Identity, conversation, tools, the agenda and tasks."""
