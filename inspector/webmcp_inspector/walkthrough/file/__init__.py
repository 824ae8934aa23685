"""The walkthrough file: its steps, matchers and variables, and reading and editing its YAML."""
