"""Chromium, and each user's pages and passkeys in it."""
