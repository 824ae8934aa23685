"""The timeline and the details of its selected row."""
