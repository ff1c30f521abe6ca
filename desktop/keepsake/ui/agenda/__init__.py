"""The Agenda page."""
