"""Finding and starting a browser, or connecting to one."""
