"""Looking at the page's code."""
