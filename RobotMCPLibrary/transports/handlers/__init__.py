"""Runs a Python server's handlers inside this process, behind the client's transport interface."""
