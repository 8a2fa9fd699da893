"""`python -m edatui`."""

from edatui.cli.entry import main

main()
