"""Everything that decides what is a secret, and masks it before it reaches a file."""
