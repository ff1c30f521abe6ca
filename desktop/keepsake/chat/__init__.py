"""The context window and the reply loop."""
