"""What a query costs, and the loops that it is timed against."""
