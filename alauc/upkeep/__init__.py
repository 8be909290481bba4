"""Replaying and replacing the shipped results."""
