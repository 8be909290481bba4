"""A person's table, answers and rounds; the widget."""
