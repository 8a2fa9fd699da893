"""The command line. Commands import what they need when they run, so that help is instant."""

#: The exit status after a signal.
INTERRUPTED = 130
