"""Tables, plots, reports, the labelling widget and the command line."""
