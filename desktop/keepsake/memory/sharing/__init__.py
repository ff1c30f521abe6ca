"""What other assistants are given, and what they ask to have remembered."""
