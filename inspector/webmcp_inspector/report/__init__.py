"""The state in the shapes that scripts rely on."""
