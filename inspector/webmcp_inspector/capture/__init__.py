"""The log as a file, without its secrets."""
