"""Find passages of the vault by their words and their meaning."""
