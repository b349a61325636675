"""Writes a test from a recorded session."""
