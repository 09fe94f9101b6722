"""A vault that has been lived in, made by running the product."""
