"""The model interface, its adapters, the tool loop and the budget."""
