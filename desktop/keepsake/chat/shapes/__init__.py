"""Answers that have a shape, such as a list, a total or an agenda, which code fills."""
