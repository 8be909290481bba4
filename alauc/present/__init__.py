"""Tables, plots and notebook helpers that any study can use."""
