"""People's answers: their file, the rows that they belong to, and the one way to change them."""
