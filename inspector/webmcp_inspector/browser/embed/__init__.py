"""Showing a headless page in another window: its frames, input, clipboard and prompts."""
