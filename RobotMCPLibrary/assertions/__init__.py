"""Operators, paths and patterns: what it means that a result is as expected."""
