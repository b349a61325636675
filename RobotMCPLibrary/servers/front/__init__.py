"""What a client meets: the transports, the record of its traffic, and faults."""
