"""Notebooks to HTML."""
