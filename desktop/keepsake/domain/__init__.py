"""Frozen records, errors and protocols. Imports nothing else of Keepsake's."""
