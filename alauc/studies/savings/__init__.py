"""The labels that our defaults save, against what people would do without us."""
