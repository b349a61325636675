"""Generates valid arguments from a tool's schema, and finds those that the tool does not survive."""
