"""The encrypted file, and every SQL statement."""
