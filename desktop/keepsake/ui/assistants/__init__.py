"""Connecting other assistants, and seeing what they did."""
