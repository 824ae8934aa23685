"""The list of tools, and why some are missing."""
