"""One conversation with one server, and the targets and host configs that name a server."""
