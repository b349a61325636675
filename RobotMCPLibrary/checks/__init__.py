"""What `rfmcp check` and the contract keywords judge."""
