"""The rules that a server is checked against, one module for each topic."""
