"""Judges a server against the specification, with no test written for it."""
