"""Chromium, driven through Playwright. What happens there becomes events."""
