"""Output formats: JSON, HTML, diagrams and snippets."""
