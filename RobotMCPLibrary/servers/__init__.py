"""The fake servers: one engine, behind stdio, HTTP and OAuth."""
