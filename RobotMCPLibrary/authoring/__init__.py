"""Writes suites and resource files for a server."""
