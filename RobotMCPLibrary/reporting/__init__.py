"""The transcript, masking of secrets, and HTML for log.html."""
