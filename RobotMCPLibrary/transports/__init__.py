"""The ways in which bytes reach a server: stdio, HTTP, SSE, and handlers in this process."""
