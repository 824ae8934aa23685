"""A call's result: as a tree, as raw text, and its images."""
