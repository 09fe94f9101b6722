"""WhatsApp, through a gateway that the owner runs."""
