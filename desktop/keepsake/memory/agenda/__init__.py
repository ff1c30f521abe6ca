"""What is on and what is left to do: from messages, notes, calendars and reminders."""
