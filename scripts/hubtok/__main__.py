"""`python -m hubtok`."""

from hubtok.cli import main

main()
