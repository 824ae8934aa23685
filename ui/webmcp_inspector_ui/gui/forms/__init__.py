"""The selected tool: its form, JSON, schema and source."""
