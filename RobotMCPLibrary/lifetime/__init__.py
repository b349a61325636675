"""Robot's scopes: teardown, registered cleanups, leftovers and step mode."""
