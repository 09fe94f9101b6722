"""`doctor`: what is wrong, and how to put it right."""
