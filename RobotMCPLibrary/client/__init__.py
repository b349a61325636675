"""Connections, transports, argument conversion, results and checks of the wire."""
