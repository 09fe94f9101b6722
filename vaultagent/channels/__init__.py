"""Telegram and WhatsApp: messages in, messages out. Nothing here touches the vault."""
