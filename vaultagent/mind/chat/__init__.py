"""The owner's phone: what arrives by chat is saved and acted on, and the outbox is delivered."""
