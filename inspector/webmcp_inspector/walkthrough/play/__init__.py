"""Running steps, for the window, the command line and lessons."""
