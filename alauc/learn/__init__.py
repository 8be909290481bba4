"""Data sets, their encoding, and the learners."""
