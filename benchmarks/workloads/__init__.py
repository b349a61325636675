"""One module a topic. Each has `ROWS`, a list of `benchmarks.rows.Row`."""
