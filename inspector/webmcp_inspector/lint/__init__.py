"""Findings about a tool surface, and the differences between two."""
