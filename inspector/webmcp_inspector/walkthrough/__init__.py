"""Recording a walkthrough, and replaying it."""
