"""One thin module a topic: Robot's arguments in, one call to the layers below, logging out."""
