"""OAuth users, the login hand-off, and the browser with its passkeys."""
