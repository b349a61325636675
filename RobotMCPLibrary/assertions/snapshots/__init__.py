"""Compares a whole result with a file. `verdict.py` is the way in."""
