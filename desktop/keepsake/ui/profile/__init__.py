"""Profile: the facts, as a page about the user and their people."""
