"""Keepsake's own exports: the formats that it writes, and the one that it reads back."""
