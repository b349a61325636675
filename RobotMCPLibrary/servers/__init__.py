"""Servers that a client under test talks to: a front, with a fake behind it."""
