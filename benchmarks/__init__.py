"""Times whole `robot` runs, side by side. scripts/benchmark runs it."""
