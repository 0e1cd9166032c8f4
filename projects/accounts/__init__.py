"""Users, their tokens, and logging in."""
