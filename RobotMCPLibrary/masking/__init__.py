"""What is secret, and text that is made safe to quote."""
