"""`python -m botross` is the `botross` command."""

from botross.cli.main import main

main()
