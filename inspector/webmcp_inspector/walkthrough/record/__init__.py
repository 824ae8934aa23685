"""Turning what a person does into steps."""
