"""`simulate`: the real engine in a scratch vault, with a fast clock and a scripted owner."""
