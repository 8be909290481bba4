"""The protocol, parallel trials, the result store, and suggestions for a user's table."""
