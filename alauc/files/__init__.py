"""A user's file as a table of cells, and back."""
