"""Telegram: the bot, the pairing, and exported chats."""
