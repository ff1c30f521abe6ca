"""Erasing memories with all that rests on them, from the vault and from its backups."""
