"""Episodes: every message, by day."""
