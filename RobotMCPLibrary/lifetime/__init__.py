"""The event loop, the cleanup stack, child processes and signals."""
