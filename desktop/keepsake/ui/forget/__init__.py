"""The Forget dialog, and what follows it."""
