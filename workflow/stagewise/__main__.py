"""`python -m stagewise` is the `stagewise` command."""

from stagewise.commands.cli import main

main()
