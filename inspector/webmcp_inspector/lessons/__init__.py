"""Lessons: steps that are ticked when the log shows that they happened."""
