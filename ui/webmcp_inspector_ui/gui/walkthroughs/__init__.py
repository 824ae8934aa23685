"""Recording, editing and replaying a walkthrough in the window, and drills."""
