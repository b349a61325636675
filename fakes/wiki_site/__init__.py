"""A stand-in team wiki with OAuth: shared pages that roles guard, and notes that are private to each member."""
