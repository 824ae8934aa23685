"""Live and recorded sessions: all that a front end sees of a browser or a capture."""
