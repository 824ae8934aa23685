"""Lessons: steps that are completed when the log shows that they happened."""
