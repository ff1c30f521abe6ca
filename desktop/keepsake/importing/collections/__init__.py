"""Formats that hold documents of their own: mail, and the notes of other programs."""
