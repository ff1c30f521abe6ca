"""Finding facts in what the user says, and keeping each slot true over time."""
