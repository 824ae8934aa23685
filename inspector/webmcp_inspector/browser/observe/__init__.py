"""Watching tabs and frames, and turning what happens there into events."""
