"""What a server offers, captured in a file and compared with it later."""
