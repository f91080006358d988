"""The commands of the `stagewise` program."""
