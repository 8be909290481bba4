"""The `alauc` command. Each subcommand is a module with `add_arguments(parser)` and `main(arguments)`."""
