"""OAuth users, their tokens, and their way through a login."""
