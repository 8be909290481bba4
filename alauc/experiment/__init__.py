"""The paper's protocol and its statistics."""
