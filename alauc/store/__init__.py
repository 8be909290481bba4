"""Shipped and cached trials, and what tells whether they are still true."""
