"""What all that runs stands on: the event loop, scopes, the transcript, processes and settings."""
