"""Reminders, shown on their day."""
