"""Summaries: the journal."""
